// SPDX-License-Identifier: GPL-3.0-or-later
#include "recording/clues.h"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <regex>

namespace gr::cuband
{
namespace
{

/// Parsed with its exponent, so that 433.92M is exactly 433,920,000.
void note(std::vector<double>& values, std::string number, const std::string& prefix = "")
{
    std::ranges::replace(number, ',', '.');
    number += prefix == "k" ? "e3" : prefix == "m" ? "e6" : prefix == "g" ? "e9" : "";
    double value = 0;
    std::from_chars(number.data(), number.data() + number.size(), value);
    if (!std::ranges::contains(values, value))
        values.push_back(value);
}

/// rtl_433's convention, which covers SDR# and most names made by hand: a bare M is a
/// frequency and a bare k a rate.
void read_units(const std::string& name, name_clues& clues)
{
    static const std::regex quantity(
        R"((?:^|[^a-z0-9.,]|[a-z][.,])(\d+(?:[.,]\d+)?) ?(?:([kmg]?)(hz|sps)|([km]))(?![a-z0-9]))");
    // The character before a number may be the last of the unit before it.
    std::smatch found;
    for (auto at = name.begin(); std::regex_search(at, name.end(), found, quantity);
         at = found[0].second - 1) {
        const bool is_rate = found[3] == "sps" || found[4] == "k";
        note(is_rate ? clues.sample_rates : clues.center_frequencies, found[1],
             found[2].str() + found[4].str());
    }
}

} // namespace

std::string extension_of(const std::filesystem::path& path)
{
    return boost::to_lower_copy(path.extension().string());
}

std::optional<utc_time> parse_utc(const std::string& text, const char* layout)
{
    std::tm fields{};
    const char* end = strptime(text.c_str(), layout, &fields);
    if (end == nullptr || *end != '\0' || timegm(&fields) < 0)
        return std::nullopt;
    return utc_time{ std::uint64_t(timegm(&fields)), 0 };
}

std::optional<utc_time> date_after(const utc_time& start, long double seconds)
{
    constexpr double year_10000 = 253402300800;
    const long double then = start.fraction + seconds + start.seconds;
    return then >= 0 && then < year_10000 ? std::optional(start.plus(seconds))
                                          : std::nullopt;
}

name_clues read_name(const std::filesystem::path& path)
{
    static const std::regex gqrx(R"(gqrx_(\d{8}_\d{6})_(\d+)_(\d+)_fc)");
    static const std::regex sdrsharp(R"(_(\d{8}_\d{6})z)");
    static const std::regex osmocom(
        R"(-f([\d.]+(?:e[+-]?\d+)?)-s([\d.]+(?:e[+-]?\d+)?)-)");
    const std::string name = boost::to_lower_copy(path.filename().string());
    const std::string extension = extension_of(path);

    name_clues clues;
    if (!extension.empty())
        clues.stored = encoding::parse(extension.substr(1));
    std::smatch found;
    if (std::regex_search(name, found, gqrx)) {
        clues.stored = clues.stored.value_or(encoding{});
        clues.time = parse_utc(found[1], "%Y%m%d_%H%M%S");
        note(clues.center_frequencies, found[2]);
        note(clues.sample_rates, found[3]);
    } else if (std::regex_search(name, found, osmocom)) {
        note(clues.center_frequencies, found[1]);
        note(clues.sample_rates, found[2]);
    } else {
        if (std::regex_search(name, found, sdrsharp))
            clues.time = parse_utc(found[1], "%Y%m%d_%H%M%S");
        read_units(name, clues);
    }
    return clues;
}

} // namespace gr::cuband
