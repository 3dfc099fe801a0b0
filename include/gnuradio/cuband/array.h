// SPDX-License-Identifier: GPL-3.0-or-later
/*!
 * \file
 * The stages of the blocks, run over arrays in host or GPU memory. docs/arrays.md gives
 * the rules. Any thread may call these. They throw std::invalid_argument for bad
 * arguments, before anything is written, and device_error if the device fails.
 */
#pragma once

#include <gnuradio/cuband/stages/spectrum.h>
#include <gnuradio/cuband/stages/wideband_search.h>

#include <complex>
#include <optional>

namespace gr::cuband::array
{

/// The length of each axis.
using extents = std::vector<std::int64_t>;

/// The sample_type of float, double or their std::complex.
template <class T>
constexpr sample_type type_of = float_type(false, std::is_same_v<T, double>);
/// Its complex form.
template <class Real>
inline constexpr sample_type type_of<std::complex<Real>> =
    float_type(true, std::is_same_v<Real, double>);

/// Numbers that somebody else owns, of type f32, f64, cf32 or cf64.
struct CUBAND_API view {
    /// Rows lie one after another, unless \p strides says otherwise.
    view(const void* data, sample_type type, extents shape, extents strides = {},
         int gpu = -1);

    /// A vector, as one axis.
    template <class T>
    view(const std::vector<T>& values) // NOLINT(google-explicit-constructor)
        : view(values.data(), type_of<T>, { std::int64_t(values.size()) })
    {
        static_assert(std::is_floating_point_v<decltype(std::abs(T{}))>);
    }

    void* data;       ///< the first value
    sample_type type; ///< of each value
    extents shape;    ///< the slowest axis first
    extents strides;  ///< in bytes; they may be negative
    int gpu;          ///< the one that holds it, or -1 for the host
};

/// Is told the type and shape of the result, and says where it goes.
using destination = std::function<view(sample_type type, const extents& shape)>;

/// Resizes \p values to hold the result, row after row. Its type must be the result's.
template <class T>
destination into(std::vector<T>& values)
{
    return [&values](sample_type /*type*/, const extents& shape) {
        std::size_t count = 1;
        for (const std::int64_t length : shape)
            count *= length;
        values.resize(count);
        return view(values.data(), type_of<T>, shape);
    };
}

/// Its type and shape must be the result's. It may overlap the input.
inline destination into(const view& place)
{
    return [place](sample_type /*type*/, const extents& /*shape*/) { return place; };
}

/// The options of every function.
struct options {
    /// "auto", "cuda", "cuda:N" or "cpu". Arrays on a GPU decide it themselves.
    std::string device = "auto";
    /// A cap in bytes on the call's device memory, or 0 for none.
    std::int64_t max_memory = 0;
    /// The cudaStream_t in whose order arrays on a GPU are read and written.
    void* stream = nullptr;
};

/// \p mode is "full", "same" or "valid", as in SciPy.
CUBAND_API void convolve(const view& signal, const view& kernel, const destination& out,
                         const std::string& mode = "full", const options& how = {});

/// As in NumPy's fft module.
struct fft_settings {
    std::optional<std::int64_t> n; ///< points, to which the input is cut or padded
    std::int64_t axis = -1;        ///< negative ones count from the last
    std::string norm = "backward"; ///< or "forward" or "ortho"
};

/// The forward transform.
CUBAND_API void fft(const view& samples, const destination& out,
                    const fft_settings& settings = {}, const options& how = {});
/// The inverse of fft().
CUBAND_API void ifft(const view& bins, const destination& out,
                     const fft_settings& settings = {}, const options& how = {});
/// The bins from 0 Hz to half the sample rate, of real samples.
CUBAND_API void rfft(const view& samples, const destination& out,
                     const fft_settings& settings = {}, const options& how = {});
/// The inverse of rfft().
CUBAND_API void irfft(const view& bins, const destination& out,
                      const fft_settings& settings = {}, const options& how = {});

// The empty initializers let callers leave those members out without a warning.
// NOLINTBEGIN(readability-redundant-member-init)
/// Those of gr::cuband::channelizer.
struct channelize_settings {
    std::int64_t channels = 0;     ///< 2 to 65,536
    std::optional<view> taps = {}; ///< real; none or empty for the default
    double oversample = 1;         ///< must divide the channels
    std::vector<int> select = {};  ///< empty for all
};
// NOLINTEND(readability-redundant-member-init)

/// A row for each output instant, and a column for each channel.
CUBAND_API void channelize(const view& signal, const destination& out,
                           const channelize_settings& settings, const options& how = {});

/// The rows of gr::cuband::spectrum. A \p window stands for that of \p settings.
CUBAND_API void spectrum(const view& signal, const destination& out,
                         const spectrum_settings& settings,
                         const std::optional<view>& window = {}, const options& how = {});

/// What search() found.
struct findings {
    std::vector<detection> detections; ///< all final, by start
    std::uint64_t overloads = 0;       ///< stretches with too many signals to report all
};

/// The detections of gr::cuband::wideband_search. \p signal is in single precision.
CUBAND_API findings search(const view& signal, double sample_rate,
                           double center_frequency = 0,
                           const search_criteria& criteria = {}, const options& how = {},
                           const search_choices& choices = {});

/// As NumPy's matmul, for a \p b of one or two axes.
CUBAND_API void matmul(const view& a, const view& b, const destination& out,
                       const options& how = {});

/// Frees the plans and the memory that earlier calls left for later ones.
CUBAND_API void clear_cache();

/// Bytes of device memory that clear_cache() would free.
CUBAND_API std::size_t cached_bytes();

} // namespace gr::cuband::array
