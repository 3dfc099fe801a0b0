# SPDX-License-Identifier: GPL-3.0-or-later
context:
  cuda_major: ${{ cuda_compiler_version | split(".") | first }}

package:
  name: gnuradio-cuband
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  string: cuda${{ cuda_major }}_py${{ python | version_to_buildstring }}h${{ hash }}_0
  script:
    env:
      CUBAND_ARCHITECTURES: ${{ env.get("CUDAARCHS", default="") }}
    content:
      # nvcc's activation script names every architecture that it knows.
      - unset CUDAARCHS
      # cuFFTDx's licence does not allow it in a GPL package.
      - >-
        cmake -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX"
        -DCMAKE_INSTALL_LIBDIR=lib -DPYTHON_EXECUTABLE="$PYTHON" -DBUILD_TESTING=OFF
        -DENABLE_CUFFTDX=OFF ${CUBAND_ARCHITECTURES:+"-DCMAKE_CUDA_ARCHITECTURES=$CUBAND_ARCHITECTURES"}
      - cmake --build build-conda --parallel "$CPU_COUNT"
      - cmake --install build-conda

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ compiler("cuda") }}
    - ${{ stdlib("c") }}
    - cmake >=4.4
    - ninja
    - pkg-config
  host:
    - cuda-cudart-dev
    - cuda-version ${{ cuda_compiler_version }}.*
    - dlpack
    - fftw
    - fmt
    - gmp
    - gnuradio-core
    - libarchive
    - libboost-devel
    - libcublas-dev
    - libcufft-dev
    - libgomp
    - libsndfile
    - nlohmann_json
    - numpy
    - pybind11
    - pybind11-abi
    - python
    - spdlog
    - volk
  run:
    - numpy
    - python
    - tqdm

tests:
  - script:
      - cuband demo
  - package_contents:
      files:
        - lib/cmake/gnuradio-cuband/gnuradio-cubandConfig.cmake
        - share/gnuradio/grc/blocks/cuband_channelizer.block.yml

about:
  summary: GPU blocks for GNU Radio that channelize, filter and search wideband streams
  license: GPL-3.0-or-later
  license_file: LICENSE
