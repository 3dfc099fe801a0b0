// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/api.h>

#include <cstddef>
#include <string>

namespace gr::cuband
{

/// A complex sample inside kernels. Laid out as gr_complex, but loaded in one access.
struct alignas(8) cf32 {
    float re;
    float im;
};

CUBAND_SHARED inline cf32 operator+(cf32 a, cf32 b)
{
    return { a.re + b.re, a.im + b.im };
}
CUBAND_SHARED inline cf32 operator-(cf32 a, cf32 b)
{
    return { a.re - b.re, a.im - b.im };
}
CUBAND_SHARED inline cf32 operator*(cf32 a, float b) { return { a.re * b, a.im * b }; }
CUBAND_SHARED inline cf32 operator*(float a, cf32 b) { return b * a; }
CUBAND_SHARED inline cf32 operator*(cf32 a, cf32 b)
{
    return { a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
}
CUBAND_SHARED inline cf32& operator+=(cf32& a, cf32 b) { return a = a + b; }
CUBAND_SHARED inline cf32 conjugate(cf32 a) { return { a.re, -a.im }; }
CUBAND_SHARED inline float power(cf32 a) { return a.re * a.re + a.im * a.im; }
CUBAND_SHARED inline float power(float a) { return a * a; }
CUBAND_SHARED inline cf32 to_complex(cf32 a) { return a; }
CUBAND_SHARED inline cf32 to_complex(float a) { return { a, 0 }; }

/*!
 * \brief How one sample is stored. Complex types hold I, then Q.
 *
 * Integers have full scale 1.0: v/32768 for 16 bits, v/128 for cs8 and
 * (v - 127.5)/127.5 for cu8.
 */
enum class sample_type { cf32, cs16, cs8, cu8, f32, s16 };

/// \throws std::invalid_argument if \p name is none of the enumerators' names
CUBAND_API sample_type parse_sample_type(const std::string& name);
CUBAND_API std::string to_string(sample_type type);
CUBAND_API std::size_t sample_bytes(sample_type type);
CUBAND_API bool is_complex(sample_type type);

/// One item of a stream: a sample of each of \p width channels, side by side.
struct stream_format {
    sample_type type = sample_type::cf32;
    std::size_t width = 1;
    bool bins = false; ///< the samples belong together, as a spectrum's do

    std::size_t item_bytes() const { return sample_bytes(type) * width; }
};

} // namespace gr::cuband
