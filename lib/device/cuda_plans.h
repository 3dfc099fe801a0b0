// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/device.h>

namespace gr::cuband
{

std::unique_ptr<fft_plan> plan_cufft(device& gpu, std::size_t size, std::size_t max_count,
                                     fft_direction direction);

std::unique_ptr<matrix_plan> plan_cublas(device& gpu, std::size_t rows,
                                         std::size_t columns);

} // namespace gr::cuband
