// SPDX-License-Identifier: GPL-3.0-or-later
#include "recording/clues.h"
#include "recording/open_file.h"

#include <format>
#include <iomanip>
#include <sstream>

namespace gr::cuband
{
namespace
{

namespace fs = std::filesystem;

const char* const formats = "cf32, cs16, cs8, cu8, f32, s16 or a SigMF datatype";

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts)
{
    std::ostringstream text;
    text << std::setprecision(12);
    (text << ... << parts);
    throw std::invalid_argument(text.str());
}

container read_container(const fs::path& path, const recording_hints& hints)
{
    const std::string extension = extension_of(path);
    const auto metadata = find_sigmf_metadata(path);
    // Data that has lost its metadata is still raw samples.
    if (metadata && (fs::exists(*metadata) || hints.format.empty()))
        return read_sigmf(*metadata);
    if (fs::is_directory(path))
        fail("it is a folder; name the files in it");
    if (extension == ".sigmf")
        return read_sigmf_archive(path, hints.member);
    if (extension == ".wav" || extension == ".rf64" || extension == ".w64")
        return read_wav(path);
    if (extension == ".sdriq")
        return read_sdriq(path);
    for (const char* packed : { ".gz", ".xz", ".zip", ".bz2", ".zst" })
        if (extension == packed)
            fail("it is compressed; unpack it, or pipe its samples to -");
    const open_file readable(path);
    container raw;
    raw.data_path = path;
    return raw;
}

std::optional<double> sole(const std::vector<double>& values, const char* option)
{
    if (values.size() > 1)
        fail("its name could mean ", values[0], " or ", values[1], " Hz; give ", option);
    return values.empty() ? std::nullopt : std::optional(values[0]);
}

encoding choose_encoding(const container& found, const name_clues& name,
                         const std::string& given)
{
    if (given.empty()) {
        if (!found.stored && !name.stored)
            fail("its name does not tell how it is stored; give format (--format) as ",
                 formats);
        return found.stored ? *found.stored : *name.stored;
    }
    const auto parsed = encoding::parse(given);
    if (!parsed)
        fail("format is ", std::quoted(given), "; it must be ", formats);
    if (found.stored && found.stored->sigmf_datatype() != parsed->sigmf_datatype())
        fail("format is ", given, ", but the file itself says ",
             found.stored->sigmf_datatype());
    return *parsed;
}

double choose_rate(const container& found, const name_clues& name,
                   std::optional<double> rate)
{
    const char* const option = "sample_rate (--rate)";
    if (!rate)
        rate = found.sample_rate ? found.sample_rate : sole(name.sample_rates, option);
    if (!rate)
        fail("neither its name nor its metadata tells the sample rate; give ", option);
    if (!(*rate > 0 && std::isfinite(*rate)))
        fail(option, " is ", *rate, "; it must be above 0 and finite");
    return *rate;
}

void choose_tuning(std::vector<capture>& captures, const name_clues& name,
                   std::optional<double> given)
{
    const char* const option = "center_frequency (--center)";
    if (given && !std::isfinite(*given))
        fail(option, " is ", *given, "; it must be finite");
    capture& first = captures.front();
    if (!given && captures.size() == 1 && !first.center_frequency)
        first.center_frequency = sole(name.center_frequencies, option);
    for (capture& each : captures)
        each.center_frequency = given ? given : each.center_frequency;
    if (!first.time)
        first.time = name.time;
}

/// Gives the captures their places in the file, and counts the samples.
void measure(recording& opened, std::optional<std::uint64_t> declared_end)
{
    const std::uint64_t size = fs::file_size(opened.data_path);
    const std::uint64_t end = std::min(declared_end.value_or(size), size);
    if (declared_end && *declared_end > size)
        opened.warnings.push_back(
            std::format("it is cut off {} bytes early", *declared_end - size));
    const std::size_t frame = opened.frame_bytes();
    auto& captures = opened.captures;
    while (captures.size() > 1 &&
           (captures.back().first_byte > end ||
            captures.back().first_sample > (end - captures.back().first_byte) / frame)) {
        opened.warnings.push_back(std::format("it ends before the capture at sample {}",
                                              captures.back().first_sample));
        captures.pop_back();
    }
    const std::uint64_t bytes = end - std::min(end, captures.back().first_byte);
    for (capture& each : captures)
        each.first_byte += each.first_sample * frame;
    opened.samples = bytes / frame;
    if (bytes % frame != 0)
        opened.warnings.push_back(
            std::format("its last sample is cut off: {} of {} bytes are there",
                        bytes % frame, frame));
}

recording open_path(const fs::path& path, const recording_hints& hints)
{
    container found = read_container(path, hints);
    const name_clues name = read_name(path);
    recording opened;
    opened.data_path = found.data_path;
    opened.stored = choose_encoding(found, name, hints.format);
    opened.sample_rate = choose_rate(found, name, hints.sample_rate);
    opened.channels = found.channels;
    const std::int64_t channel = hints.channel.value_or(found.channels == 1 ? 0 : -1);
    if (channel < 0 || channel >= std::int64_t(found.channels))
        fail("it has ", found.channels,
             " interleaved channels; give channel (--channel) from 0 to ",
             found.channels - 1);
    opened.channel = channel;
    opened.captures = std::move(found.captures);
    opened.sigmf_metadata = std::move(found.sigmf_metadata);
    opened.sigmf_offset = found.sigmf_offset;
    opened.warnings = std::move(found.warnings);
    choose_tuning(opened.captures, name, hints.center_frequency);
    if (path != "-" && fs::is_regular_file(found.data_path))
        measure(opened, found.end_byte);
    return opened;
}

} // namespace

recording recording::open(const std::string& path, const recording_hints& hints)
{
    try {
        // As in rtl_433, "cs16:NAME" overrides the format in the name.
        const std::size_t colon = path.find(':');
        if (colon == std::string::npos || !encoding::parse(path.substr(0, colon)) ||
            fs::exists(path))
            return open_path(path, hints);
        recording_hints prefixed = hints;
        prefixed.format = path.substr(0, colon);
        return open_path(path.substr(colon + 1), prefixed);
    } catch (const std::invalid_argument& error) {
        fail(path, ": ", error.what());
    } catch (const fs::filesystem_error& error) {
        fail(path, ": ", error.code().message());
    }
}

} // namespace gr::cuband
