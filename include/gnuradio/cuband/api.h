// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

/// Marks what libgnuradio-cuband exports.
#define CUBAND_API __attribute__((visibility("default")))

/// Marks a function that runs on both devices.
#ifdef __CUDACC__
#define CUBAND_SHARED __host__ __device__
#else
#define CUBAND_SHARED
#endif
