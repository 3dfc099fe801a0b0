// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/chain.h>
#include <gnuradio/cuband/stages/fft.h>

namespace gr::cuband
{

/*!
 * \brief Unscaled transforms of vectors, as fft.fft_vcc and, for real formats, fft_vfc.
 *
 * The window weights the input as it comes. \p shift moves 0 Hz to the middle of a
 * forward transform's output, and expects it there in an inverse transform's input.
 */
class CUBAND_API fft : public preset<stage::fft>
{
public:
    using sptr = std::shared_ptr<fft>;

    /// \p size is 1 to 2^24, and \p window has that many weights or none.
    static sptr make(std::int64_t size, bool forward = true,
                     const std::vector<float>& window = {}, bool shift = false,
                     const block_options& options = {});

    void set_window(const std::vector<float>& window) { d_stage->set_window(window); }

private:
    using preset::preset;
};

} // namespace gr::cuband
