# SPDX-License-Identifier: GPL-3.0-or-later
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)
pkg_check_modules(CONTAINERS REQUIRED IMPORTED_TARGET sndfile libarchive)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# Everything below the blocks. It does without GNU Radio's headers, which nvcc need not see.
add_library(cuband-engine OBJECT
    device/cpu_queue.cc
    device/device.cc
    device/faults.cc
    device/sample.cc
    recording/encoding.cc
    recording/file_names.cc
    recording/headers.cc
    recording/reader.cc
    recording/recording.cc
    recording/sigmf.cc
    stages/fft_filter.cc
    stages/geometry.cc
    device/host_loops.cc
    stages/lowpass.cc
    stages/matrix_multiply.cc
    stages/resampler.cc
    stages/search/thresholds.cc
    stages/search/tracker.cc
    stages/search/tuning_log.cc
    stages/search/reporter.cc
    stages/tuner_bank.cc
    stages/wideband_search.cc
    stream/chain_shape.cc
    stream/executor.cc
    stream/input_window.cc
    stream/pipeline.cc
    stream/port_set.cc
    stream/shared_runner.cc
    stream/uploader.cc)
cuband_add_kernels(cuband-engine
    stages/channelizer.cu
    stages/direct_fir.cu
    stages/fft.cu
    stages/overlap_save.cu
    stages/pointwise.cu
    stages/recursive.cu
    stages/search/extractor.cu
    stages/search/finder.cu
    stages/search/noise_floor.cu
    stages/search/seeds.cu
    stages/search/spectrogram.cu
    stages/spectrum.cu
    stages/synthesizer.cu
    stages/tuners/direct.cu
    stages/tuners/shared_fft.cu
    stream/moves.cu)
set_target_properties(cuband-engine PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cuband-engine PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(cuband-engine PUBLIC Boost::headers Volk::volk Threads::Threads
    PkgConfig::CONTAINERS nlohmann_json::nlohmann_json)

if(CUBAND_CUDA)
    target_sources(cuband-engine PRIVATE
        device/cuda_device.cc
        device/cuda_fft.cc
        device/cuda_matrix.cc
        device/cuda_status.cc)
    target_compile_definitions(cuband-engine PRIVATE CUBAND_WITH_CUDA)
    target_link_libraries(cuband-engine PUBLIC CUDA::cudart CUDA::cufft ${CMAKE_DL_LIBS})
endif()

add_library(cuband-blocks OBJECT
    blocks/message_outlet.cc
    blocks/output_ring.cc
    blocks/presets.cc
    blocks/recording_source.cc
    blocks/stream_block.cc
    blocks/wideband_search.cc
    device/cpu_device.cc)
set_target_properties(cuband-blocks PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(cuband-blocks PUBLIC
    cuband-engine gnuradio::gnuradio-runtime gnuradio::gnuradio-fft PkgConfig::FFTW)

add_library(gnuradio-cuband SHARED)
target_include_directories(gnuradio-cuband PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-cuband
    PUBLIC gnuradio::gnuradio-runtime
    PRIVATE cuband-engine cuband-blocks)
set_target_properties(gnuradio-cuband PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(gnuradio-cuband PUBLIC cxx_std_17)
install(TARGETS gnuradio-cuband EXPORT cuband)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-cuband)
install(EXPORT cuband NAMESPACE gnuradio:: FILE gnuradio-cubandTargets.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/gnuradio-cubandConfig.cmake DESTINATION ${package_dir})
add_library(gnuradio::gnuradio-cuband ALIAS gnuradio-cuband)

if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
