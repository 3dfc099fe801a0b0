# SPDX-License-Identifier: GPL-3.0-or-later
# The program finds its package relative to itself, so it runs under any prefix.
set(executable OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(packages ../python)
configure_file(cuband.in ${PROJECT_BINARY_DIR}/bin/cuband @ONLY FILE_PERMISSIONS ${executable})

file(RELATIVE_PATH packages ${CMAKE_INSTALL_FULL_BINDIR} ${CUBAND_PYTHON_INSTALL_DIR})
configure_file(cuband.in cuband @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/cuband TYPE BIN)
