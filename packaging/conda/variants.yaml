c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
cuda_compiler: [cuda-nvcc]
# Each toolkit goes with the newest GCC that its nvcc accepts.
cuda_compiler_version: ["12.9", "13.2"]
c_compiler_version: ["14", "15"]
cxx_compiler_version: ["14", "15"]
zip_keys:
  - [cuda_compiler_version, c_compiler_version, cxx_compiler_version]
gnuradio_core: ["3.10.12"]
python: ["3.12"]
