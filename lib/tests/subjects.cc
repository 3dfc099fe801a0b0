// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/subjects.h"

#include <gnuradio/cuband/channelizer.h>
#include <gnuradio/cuband/fft.h>
#include <gnuradio/cuband/fft_filter.h>
#include <gnuradio/cuband/matrix_multiply.h>
#include <gnuradio/cuband/resampler.h>
#include <gnuradio/cuband/spectrum.h>
#include <gnuradio/cuband/stages/light.h>
#include <gnuradio/cuband/synthesizer.h>
#include <gnuradio/cuband/tuner_bank.h>
#include <gnuradio/cuband/wideband_search.h>

#include <algorithm>
#include <array>
#include <format>
#include <numbers>
#include <sstream>

namespace gr::cuband::test
{
namespace
{

using exact = std::complex<double>;
using reals = std::vector<float>;
using std::size_t;
template <class Value>
using two = std::array<Value, 2>; // before and after a setter

/// exp(2 pi j n / size) for each n.
exact_samples turns(size_t size)
{
    exact_samples table(size);
    for (size_t n = 0; n < size; ++n)
        table[n] = std::polar(1., 2 * std::numbers::pi * double(n) / double(size));
    return table;
}

std::uint64_t rounded(std::uint64_t value, size_t times, size_t over)
{
    return (2 * value * times + over) / (2 * over);
}

samples to_complex(const reals& values) { return { values.begin(), values.end() }; }

exact_samples channelize(const samples& x, const reals& h, size_t channels, size_t hop,
                         const std::vector<int>& select)
{
    const exact_samples turn = turns(channels);
    exact_samples y;
    for (size_t newest = hop - 1; newest < x.size(); newest += hop) {
        for (const int k : select) {
            exact sum;
            for (size_t l = 0; l < std::min(h.size(), newest + 1); ++l)
                sum += double(h[l]) * exact(x[newest - l]) *
                       std::conj(turn[k * (newest - l + hop + 1) % channels]);
            y.push_back(sum);
        }
    }
    return y;
}

exact_samples transform(const std::complex<float>* x, const reals& window,
                        const exact_samples& turn)
{
    exact_samples bins(window.size());
    for (size_t k = 0; k < bins.size(); ++k)
        for (size_t n = 0; n < bins.size(); ++n)
            bins[k] +=
                double(window[n]) * exact(x[n]) * std::conj(turn[k * n % bins.size()]);
    return bins;
}

exact_samples power_spectra(const samples& x, const reals& window, size_t hop,
                            size_t average)
{
    const size_t size = window.size();
    const size_t frames = x.size() < size ? 0 : (x.size() - size) / hop + 1;
    const double gain = std::accumulate(window.begin(), window.end(), 0.);
    const exact_samples turn = turns(size);
    exact_samples rows(frames / average * size);
    for (size_t frame = 0; frame < frames / average * average; ++frame) {
        const exact_samples bins = transform(&x[frame * hop], window, turn);
        for (size_t k = 0; k < size; ++k)
            rows[frame / average * size + (k + size / 2) % size] +=
                std::norm(bins[k] / gain) / double(average);
    }
    return rows;
}

class drawing
{
public:
    drawing(unsigned seed, block_options options, bool small)
        : d_random(seed), d_options(std::move(options)), d_small(small)
    {
    }

    subject of(kind which)
    {
        constexpr std::array<void (drawing::*)(), kinds> ways{
            &drawing::filter,    &drawing::channelizer, &drawing::tuners,
            &drawing::resampler, &drawing::spectrum,    &drawing::chain,
            &drawing::search,    &drawing::synthesizer, &drawing::matrix,
            &drawing::fft
        };
        (this->*ways.at(size_t(which)))();
        d_made.description =
            std::format("{}{}, {}, max_memory {}", d_made.block->name(), d_sizes.str(),
                        d_options.input_format, d_options.max_memory);
        return d_made;
    }

private:
    size_t size(const char* name, size_t low, size_t high)
    {
        const size_t drawn =
            draw_size(d_random, low, d_small ? std::min(high, low + 2) : high);
        d_sizes << ", " << name << " " << drawn;
        return drawn;
    }

    bool coin(const char* name) { return size(name, 0, 1) == 1; }

    reals uniform(size_t count, float low, float high)
    {
        reals values(count);
        for (float& each : values)
            each = std::uniform_real_distribution(low, high)(d_random);
        return values;
    }

    reals taps(size_t most)
    {
        const size_t count = size("taps", 1, most);
        const float limit = 2 / std::sqrt(float(count));
        return uniform(count, -limit, limit);
    }

    std::vector<int> select(size_t count, size_t channels)
    {
        std::vector<int> chosen(count);
        for (int& each : chosen)
            each = int(d_random() % channels);
        return chosen;
    }

    template <class Block>
    std::shared_ptr<Block> keep(std::shared_ptr<Block> block)
    {
        d_made.block = block;
        return block;
    }

    void filter()
    {
        const size_t decimation = size("decimation", 1, 40);
        const two<reals> h{ taps(400), taps(400) };
        const auto block = keep(fft_filter::make(decimation, h[0], d_options));
        d_made.set = [=](bool changed) { block->set_taps(h[changed]); };
        d_made.definition = [=](const samples& x, bool changed) {
            return fir(x, to_complex(h[changed]), decimation);
        };
        d_made.tag_position = [=](auto at) { return rounded(at, 1, decimation); };
    }

    void channelizer()
    {
        const size_t channels = size("channels", 2, 70);
        const size_t hop = coin("oversampled") ? size("hop", 1, channels) : channels;
        const size_t outputs = d_made.output_width = size("outputs", 1, 20);
        const two<std::vector<int>> chosen{ select(outputs, channels),
                                            select(outputs, channels) };
        const reals h = taps(8 * hop);
        const auto block =
            keep(cuband::channelizer::make(channels, h, double(channels) / double(hop),
                                           chosen[0], coin("vectors"), d_options));
        d_made.set = [=](bool changed) { block->set_select(chosen[changed]); };
        d_made.definition = [=](const samples& x, bool changed) {
            return channelize(x, h, channels, hop, chosen[changed]);
        };
        d_made.tag_position = [=](auto at) {
            return rounded(rounded(at, 1, channels), channels, hop);
        };
    }

    void tuners()
    {
        constexpr int rate = 1009;
        const size_t width = d_made.output_width = size("tuners", 1, 20);
        const size_t decimation = size("decimation", 1, 60);
        const reals h = taps(4 * decimation);
        std::vector<double> frequencies;
        for (const int above_lowest : select(width, rate))
            frequencies.push_back(above_lowest - 504);
        const auto block = keep(tuner_bank::make(rate, frequencies, decimation, h,
                                                 coin("vectors"), d_options));
        d_made.set = [=](bool changed) { block->set_enabled(0, !changed); };
        d_made.definition = [=](const samples& x, bool changed) {
            const exact_samples half_turn = turns(2 * rate);
            exact_samples y(x.size() / decimation * width);
            for (size_t i = 0; i < y.size(); ++i) {
                const size_t newest = i / width * decimation;
                const auto step = size_t(2 * rate - frequencies[i % width]);
                const bool is_off = changed && i % width == 0;
                for (size_t l = 0; !is_off && l < std::min(h.size(), newest + 1); ++l)
                    y[i] +=
                        double(h[l]) * exact(x[newest - l]) *
                        half_turn[step * (2 * (newest - l) + h.size() - 1) % (2 * rate)];
            }
            return y;
        };
        d_made.tag_position = [=](auto at) { return rounded(at, 1, decimation); };
    }

    void resampler()
    {
        const size_t up = size("interpolation", 1, 12);
        const size_t down = size("decimation", 1, 12);
        const reals h = taps(10 * up);
        keep(cuband::resampler::make(up, down, h, d_options));
        d_made.definition = [=](const samples& x, bool /*changed*/) {
            exact_samples y;
            for (size_t at = (h.size() - 1) / up * up; at < x.size() * up; at += down) {
                y.emplace_back();
                for (size_t l = at % up; l < h.size(); l += up)
                    y.back() += double(h[l]) * exact(x[(at - l) / up]);
            }
            return y;
        };
        d_made.tag_position = [=](auto at) { return rounded(at, up, down); };
    }

    void define_spectra(const reals& window, size_t hop, size_t average)
    {
        d_made.output_width = window.size();
        d_made.definition = [=](const samples& x, bool /*changed*/) {
            return power_spectra(x, window, hop, average);
        };
        d_made.tag_position = [=](auto at) { return rounded(at, 1, hop * average); };
    }

    void spectrum()
    {
        spectrum_settings settings;
        const size_t bins = size("size", 2, 64);
        const size_t hop = bins + 1 - size("overlap + 1", 1, bins / 2 + 1);
        settings.size = std::int64_t(bins);
        settings.overlap = std::int64_t(bins - hop);
        settings.average = std::int64_t(size("average", 1, 100));
        settings.window = uniform(bins, 0.1F, 1);
        settings.decibels = false;
        keep(cuband::spectrum::make(settings, d_options));
        define_spectra(settings.window, hop, settings.average);
    }

    void search()
    {
        constexpr size_t bins = 8;
        const size_t average = size("average", 1, 1000);
        search_settings settings;
        settings.spectrum_size = bins;
        settings.spectrum_rate = 1e6 / double(bins * average);
        const auto block = keep(wideband_search::make(1e6, 0, settings, d_options));
        d_made.set = [=](bool changed) {
            block->set_min_snr_db(changed ? 3 : 0);
            block->set_center_frequency(changed ? 1e8 : 0);
        };
        const exact_samples turn = turns(bins);
        reals window;
        for (size_t n = 0; n < bins; ++n)
            window.push_back(float(0.35875 - 0.48829 * turn[n].real() +
                                   0.14128 * turn[2 * n % bins].real() -
                                   0.01168 * turn[3 * n % bins].real()));
        define_spectra(window, bins, average);
        d_made.decibels = true;
    }

    void chain()
    {
        const size_t channels = size("channels", 2, 16);
        const size_t decimation = size("decimation", 1, 5);
        const size_t width = d_made.output_width = size("outputs", 1, 6);
        const std::vector<int> chosen = select(width, channels);
        const reals h = taps(4 * channels);
        const two<reals> g{ taps(150), taps(150) };
        const auto last = std::make_shared<stage::fft_filter>(decimation, g[0]);
        keep(cuband::chain::make(
            { std::make_shared<stage::channelizer>(channels, h, 1, chosen),
              std::make_shared<stage::gain>(-1), last },
            { false, coin("vectors") }, d_options));
        d_made.set = [=](bool changed) { last->set_taps(g[changed]); };
        d_made.definition = [=](const samples& x, bool changed) {
            samples between;
            for (const exact& each : channelize(x, h, channels, channels, chosen))
                between.emplace_back(-each);
            return fir(between, to_complex(g[changed]), decimation, width);
        };
        d_made.tag_position = [=](auto at) {
            return rounded(rounded(at, 1, channels), 1, decimation);
        };
    }

    void synthesizer()
    {
        const size_t channels = size("channels", 2, 24);
        const size_t hop = coin("oversampled") ? size("hop", 1, channels) : channels;
        const size_t width = d_made.input_width =
            size("inputs", 1, std::min<size_t>(channels, 6));
        std::vector<int> chosen(channels);
        std::iota(chosen.begin(), chosen.end(), 0);
        std::ranges::shuffle(chosen, d_random);
        chosen.resize(width);
        const reals h = taps(6 * hop);
        keep(cuband::synthesizer::make(channels, h, double(channels) / double(hop),
                                       chosen, coin("vectors"), d_options));
        d_made.definition = [=](const samples& x, bool /*changed*/) {
            const exact_samples turn = turns(channels);
            exact_samples y(x.size() / width * hop);
            for (size_t n = 0; n < y.size(); ++n)
                for (size_t l = n % hop; l < std::min(h.size(), n + 1); l += hop)
                    for (size_t i = 0; i < width; ++i)
                        y[n] += double(h[l]) * exact(x[(n - l) / hop * width + i]) *
                                turn[chosen[i] * (n + hop) % channels];
            return y;
        };
        d_made.tag_position = [=](auto at) { return at * hop; };
    }

    void matrix()
    {
        const size_t rows = d_made.output_width = size("rows", 1, 8);
        const size_t columns = d_made.input_width = size("columns", 1, 8);
        two<matrix_multiply::matrix_type> weights;
        for (auto& each : weights)
            for (size_t row = 0; row < rows; ++row)
                each.push_back(noise(columns, d_random));
        const bool vector_input = coin("vectors in");
        const auto block = keep(matrix_multiply::make(weights[0], vector_input,
                                                      coin("vectors out"), d_options));
        d_made.set = [=](bool changed) { block->set_matrix(weights[changed]); };
        d_made.definition = [=](const samples& x, bool changed) {
            exact_samples y(x.size() / columns * rows);
            for (size_t i = 0; i < y.size(); ++i)
                for (size_t k = 0; k < columns; ++k)
                    y[i] += exact(weights[changed][i % rows][k]) *
                            exact(x[i / rows * columns + k]);
            return y;
        };
    }

    void fft()
    {
        const size_t bins = d_made.input_width = d_made.output_width =
            size("size", 1, 64);
        const two<reals> windows{ uniform(bins, -1, 1), uniform(bins, -1, 1) };
        const auto block =
            keep(cuband::fft::make(bins, true, windows[0], false, d_options));
        d_made.set = [=](bool changed) { block->set_window(windows[changed]); };
        d_made.definition = [=](const samples& x, bool changed) {
            const exact_samples turn = turns(bins);
            exact_samples y;
            for (size_t at = 0; at < x.size(); at += bins)
                for (const exact& bin : transform(&x[at], windows[changed], turn))
                    y.push_back(bin);
            return y;
        };
    }

    std::mt19937 d_random;
    block_options d_options;
    bool d_small;
    std::ostringstream d_sizes;
    subject d_made;
};

} // namespace

size_t draw_size(std::mt19937& random, size_t low, size_t high)
{
    const double octaves = std::log2(double(high - low + 2));
    const double drawn = std::exp2(std::uniform_real_distribution(0., octaves)(random));
    return std::min(high, low - 1 + size_t(drawn));
}

subject draw_subject(kind which, unsigned seed, block_options options, bool small)
{
    // A cap that is too low for this shape is raised until it is not.
    for (;; options.max_memory *= 2) {
        try {
            return drawing(seed, options, small).of(which);
        } catch (const std::invalid_argument& error) {
            if (!std::string_view(error.what()).contains("max_memory is"))
                throw;
        }
    }
}

} // namespace gr::cuband::test
