// SPDX-License-Identifier: GPL-3.0-or-later
#include "recording/encoding.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <bit>
#include <format>
#include <regex>
#include <string_view>

namespace gr::cuband
{
namespace
{

// The number in URH's extensions covers both parts of a sample.
constexpr std::pair<std::string_view, std::string_view> other_names[]{
    { "cf32", "cf32_le" },
    { "fc32", "cf32_le" },
    { "cfile", "cf32_le" },
    { "complex", "cf32_le" },
    { "cf64", "cf64_le" },
    { "fc64", "cf64_le" },
    { "cs32", "ci32_le" },
    { "sc32", "ci32_le" },
    { "c32", "ci32_le" },
    { "cs16", "ci16_le" },
    { "sc16", "ci16_le" },
    { "c16", "ci16_le" },
    { "complex32s", "ci16_le" },
    { "complex32u", "cu16_le" },
    { "cs8", "ci8" },
    { "sc8", "ci8" },
    { "c8", "ci8" },
    { "complex16s", "ci8" },
    { "uc8", "cu8" },
    { "complex16u", "cu8" },
    { "f32", "rf32_le" },
    { "f64", "rf64_le" },
    { "s16", "ri16_le" },
    { "s8", "ri8" },
    { "u8", "ru8" },
};

/// One real part, with full scale 1.
double part_at(const std::byte* from, const encoding& stored)
{
    std::uint64_t raw = 0;
    for (int i = 0; i < stored.bytes; ++i)
        raw =
            raw << 8 | std::uint64_t(from[stored.big_endian ? i : stored.bytes - 1 - i]);
    if (stored.kind == 'f')
        return stored.bytes == 4 ? std::bit_cast<float>(std::uint32_t(raw))
                                 : std::bit_cast<double>(raw);
    const auto full_scale = double(std::uint64_t(1) << (stored.bits - 1));
    if (stored.kind == 'u') {
        const double middle = stored.complex && stored.bits == 8 ? 127.5 : full_scale;
        return (double(raw) - middle) / middle;
    }
    const int unused = 64 - 8 * stored.bytes;
    return double(std::int64_t(raw << unused) >> unused) / full_scale;
}

template <class Part>
void convert(const std::byte* from, const encoding& stored, std::size_t stride,
             std::size_t count, bool to_complex, double scale, Part* to)
{
    for (const std::byte* end = from + count * stride; from != end; from += stride) {
        *to++ = Part(part_at(from, stored) * scale);
        if (to_complex)
            *to++ =
                Part(stored.complex ? part_at(from + stored.bytes, stored) * scale : 0);
    }
}

} // namespace

std::optional<encoding> encoding::parse(std::string name)
{
    boost::to_lower(name);
    for (const auto& [other, sigmf_name] : other_names)
        if (name == other)
            name = sigmf_name;
    static const std::regex datatype(
        "([cr])(?:(f32|f64|[iu]32|[iu]16)_([lb])e|([iu]8)(?:_le)?)");
    std::smatch parts;
    if (!std::regex_match(name, parts, datatype))
        return std::nullopt;
    const std::string number = parts[2].str() + parts[4].str();
    const int bits = std::stoi(number.substr(1));
    return encoding{ .complex = parts[1] == "c",
                     .kind = number[0],
                     .bytes = bits / 8,
                     .bits = bits,
                     .big_endian = parts[3] == "b" };
}

std::string encoding::sigmf_datatype() const
{
    if (bits == 24)
        return "";
    const char* order = big_endian ? "_be" : "_le";
    return std::format("{}{}{}{}", complex ? 'c' : 'r', kind, bits,
                       bytes == 1 ? "" : order);
}

sample_type encoding::nearest_type() const
{
    if (bytes > 2)
        return complex ? sample_type::cf32 : sample_type::f32;
    if (!complex)
        return sample_type::s16;
    if (bytes == 2)
        return sample_type::cs16;
    return kind == 'u' ? sample_type::cu8 : sample_type::cs8;
}

bool is_stored_as(const encoding& stored, sample_type type)
{
    return stored.sigmf_datatype() ==
           encoding::parse(to_string(type)).value().sigmf_datatype();
}

void decode(const std::byte* from, const encoding& stored, std::size_t stride,
            std::size_t count, sample_type type, void* to)
{
    if (type == sample_type::cs16 || type == sample_type::s16) {
        convert(from, stored, stride, count, is_complex(type), 32768,
                static_cast<std::int16_t*>(to));
    } else {
        convert(from, stored, stride, count, is_complex(type), 1,
                static_cast<float*>(to));
    }
}

} // namespace gr::cuband
