// SPDX-License-Identifier: GPL-3.0-or-later
// Crandall and Fagin's irrational-base weighted transform. The value is held as signed
// words of about exponent / size bits, each times a weight from 1 to 2 that makes the
// cyclic convolution wrap modulo 2^exponent - 1.
#include <gnuradio/cuband/doctor.h>

#include "device/backends.h"
#include "device/refuse.h"

#include <gnuradio/cuband/kernel.h>

#include <bit>
#include <cmath>

namespace gr::cuband::doctor
{
namespace
{

/// More bits in a word would let the round-off of the longest transforms near 0.5.
constexpr std::uint64_t most_bits = 17;
constexpr int group = 4;
constexpr double round_off_unit = 1 << 30;

std::size_t size_for(std::uint64_t exponent)
{
    return std::bit_ceil(
        most<std::size_t>(divide_up(exponent, most_bits), std::size_t(2) * group));
}

struct radix {
    radix(std::uint64_t exponent, std::size_t words)
        : size(int(words)),
          bits(int(exponent / words)),
          rest(int(exponent % words)),
          step(std::exp2(double(rest) / size))
    {
    }

    /// A word starts `lead` / size of a bit later than its even share would.
    struct place {
        int lead;
        double weight;
    };

    /// \p sign is -1 for the inverse of the weight.
    CUBAND_SHARED place at(int word, int sign) const
    {
        const auto lead =
            int((0U - unsigned(rest) * unsigned(word)) & unsigned(size - 1));
        return { lead, exp2(double(sign * lead) * inverse_size) };
    }

    /// Moves on to the next word, and returns the bits of the one left.
    CUBAND_SHARED int advance(place& now, int sign) const
    {
        const bool longer = now.lead < rest;
        now.lead += (longer ? size : 0) - rest;
        now.weight *=
            sign > 0 ? inverse_step * (longer ? 2 : 1) : step * (longer ? 0.5 : 1);
        return bits + int(longer);
    }

    int size;
    int bits;
    int rest;
    double step;
    double inverse_step = 1 / step;
    double inverse_size = 1. / size;
};

struct square_kernel {
    cf64* bins;
    double scale;

    CUBAND_SHARED void operator()(int /*row*/, int bin) const
    {
        bins[bin] = bins[bin] * bins[bin] * scale;
    }
};

struct alignas(16) word_group {
    double at[group];
};

/// A thread carries through its own words. What comes in from the group before, it works
/// out itself; the little that then is left over stays in its last word.
struct carry_kernel {
    const word_group* products;
    word_group* words;
    int* round_off;
    radix base;

    CUBAND_SHARED static std::int64_t carry_from(std::int64_t& word, int bits)
    {
        const std::int64_t carry = (word + (1 << (bits - 1))) >> bits;
        word -= carry * (1 << bits);
        return carry;
    }

    CUBAND_SHARED void operator()(int /*row*/, int index) const
    {
        const int before = (index - 1) & (base.size / group - 1);
        radix::place now = base.at(before * group, -1);
        std::int64_t digits[group];
        double error = 0;
        const auto round_and_carry = [&](const word_group from) {
            std::int64_t carry = 0;
            CUBAND_UNROLL
            for (int i = 0; i < group; ++i) {
                const double product = from.at[i] * now.weight;
                // Written so that a NaN counts as the worst error.
                const bool sound = fabs(product) < 0x1p51;
                error = most(error, sound ? fabs(product - rint(product)) : 0.5);
                digits[i] = (sound ? std::int64_t(rint(product)) : 0) + carry;
                carry = carry_from(digits[i], base.advance(now, -1));
            }
            return carry;
        };
        std::int64_t carry = round_and_carry(products[before]) - (index == 0 ? 2 : 0);
        round_and_carry(products[index]);

        now = base.at(index * group, 1);
        word_group result;
        CUBAND_UNROLL
        for (int i = 0; i < group; ++i) {
            const double weight = now.weight;
            const int bits = base.advance(now, 1);
            digits[i] += carry;
            carry = i + 1 < group ? carry_from(digits[i], bits) : 0;
            result.at[i] = double(digits[i]) * weight;
        }
        words[index] = result;
        note(int(error * round_off_unit));
    }

    CUBAND_SHARED void note(int error) const
    {
        if (error <= *round_off)
            return;
#ifdef __CUDA_ARCH__
        atomicMax(round_off, error);
#else
        *round_off = error;
#endif
    }
};

template <class T>
buffer<T> download(device& from, queue& on, const buffer<T>& values)
{
    auto copy = from.allocate_pinned<T>(values.size());
    on.copy(copy.data(), values.data(), values.size() * sizeof(T));
    on.finish();
    return copy;
}

} // namespace

lucas_lehmer::lucas_lehmer(std::int64_t exponent, const std::string& device_name)
    : d_exponent(checked_range("lucas_lehmer", "exponent", exponent, 89, 1 << 28)),
      d_size(size_for(d_exponent)),
      d_callers_gpu(keep_current_gpu(device_name)),
      d_device(device::open(device_name)),
      d_words(d_device->allocate<double>(d_size + 2)),
      d_spare(d_device->allocate<double>(d_size + 2)),
      d_round_off(d_device->allocate<int>(1)),
      d_forward(
          d_device->plan_fft({ d_size, fft_direction::forward, sample_type::f64 }, 1)),
      d_inverse(
          d_device->plan_fft({ d_size, fft_direction::inverse, sample_type::f64 }, 1)),
      d_queue(d_device->make_queue())
{
    const double first = 4;
    d_device->write(d_words.data(), &first, sizeof first);
    d_callers_gpu.reset();
}

void lucas_lehmer::advance(std::int64_t iterations)
{
    const auto callers_gpu = visit(*d_device);
    const radix base(d_exponent, d_size);
    for (std::int64_t i = 0; i < iterations; ++i) {
        d_forward->run(*d_queue, d_words.data(), d_spare.data(), 1);
        for_each(
            *d_queue, 1, d_size / 2 + 1,
            square_kernel{ reinterpret_cast<cf64*>(d_spare.data()), base.inverse_size });
        d_inverse->run(*d_queue, d_spare.data(), d_words.data(), 1);
        for_each(*d_queue, 1, d_size / group,
                 carry_kernel{ reinterpret_cast<const word_group*>(d_words.data()),
                               reinterpret_cast<word_group*>(d_spare.data()),
                               d_round_off.data(), base });
        std::swap(d_words, d_spare);
    }
    d_queue->finish();
}

std::uint64_t lucas_lehmer::residue()
{
    const auto callers_gpu = visit(*d_device);
    const auto words = download(*d_device, *d_queue, d_words);
    const radix base(d_exponent, d_size);
    const auto bits_of = [&](std::size_t word) {
        radix::place now = base.at(int(word), 1);
        return base.advance(now, 1);
    };
    std::vector<std::int64_t> digits(d_size);
    for (std::size_t word = 0; word < d_size; ++word)
        digits[word] = std::llround(words.data()[word] * base.at(int(word), -1).weight);

    // To digits that are not negative. The carry out of the last word comes round.
    std::int64_t carry = 0;
    for (std::size_t step = 0; step < d_size || carry != 0; ++step) {
        std::int64_t& digit = digits[step % d_size];
        const int bits = bits_of(step % d_size);
        digit += carry;
        carry = digit >> bits;
        digit -= carry * (1 << bits);
    }

    bool all_ones = true;
    for (std::size_t word = 0; word < d_size && all_ones; ++word)
        all_ones = digits[word] == (1 << bits_of(word)) - 1;
    std::uint64_t low = 0;
    for (int word = 0, shift = 0; shift < 64 && !all_ones; shift += bits_of(word++))
        low |= std::uint64_t(digits[word]) << shift;
    return low;
}

double lucas_lehmer::round_off()
{
    const auto callers_gpu = visit(*d_device);
    return *download(*d_device, *d_queue, d_round_off).data() / round_off_unit;
}

} // namespace gr::cuband::doctor
