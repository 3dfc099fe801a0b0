// SPDX-License-Identifier: GPL-3.0-or-later
#include "recording/clues.h"
#include "recording/open_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include <charconv>
#include <format>
#include <fstream>
#include <map>
#include <regex>

namespace gr::cuband
{
namespace
{

namespace fs = std::filesystem;
using json = nlohmann::json;

constexpr std::int64_t longest_metadata = std::int64_t(1) << 28;
constexpr int deepest_metadata = 64;
constexpr std::uint64_t largest_count = std::uint64_t(1) << 53;

/// In ASCII, so that it can be cut anywhere.
std::string excerpt(const json& value) { return value.dump(-1, ' ', true).substr(0, 80); }

[[noreturn]] void bad_field(const std::string& key, const json& value,
                            const std::string& allowed)
{
    throw std::invalid_argument(
        std::format("{} is {}; it must be {}", key, excerpt(value), allowed));
}

const json& field(const json& object, const char* key)
{
    static const json missing;
    return object.contains(key) ? object[key] : missing;
}

std::optional<double> number(const json& object, const char* key)
{
    const json& value = field(object, key);
    if (value.is_null())
        return std::nullopt;
    if (!value.is_number())
        bad_field(key, value, "a number");
    return value.get<double>();
}

// Some writers put 0.0 for 0.
std::optional<std::uint64_t> count(const json& object, const char* key)
{
    const auto value = number(object, key);
    if (value &&
        !(*value >= 0 && *value <= largest_count && *value == std::floor(*value)))
        bad_field(key, object[key], "a whole number from 0 to 2^53");
    return value ? std::optional(std::uint64_t(*value)) : std::nullopt;
}

std::optional<utc_time> datetime(const json& entry, std::vector<std::string>& warnings)
{
    const json& value = field(entry, "core:datetime");
    if (value.is_null())
        return std::nullopt;
    static const std::regex layout(R"((.{19})(\.\d{1,30})?(?:Z|\+00:?00))");
    const std::string text = value.is_string() ? value.get<std::string>() : "";
    std::smatch parts;
    auto time = std::regex_match(text, parts, layout)
                    ? parse_utc(parts[1], "%Y-%m-%dT%H:%M:%S")
                    : std::nullopt;
    if (!time) {
        warnings.push_back("core:datetime " + excerpt(value) +
                           " is left out: it is not UTC ending in Z");
        return std::nullopt;
    }
    const std::string fraction = "0" + parts[2].str();
    std::from_chars(fraction.data(), fraction.data() + fraction.size(), time->fraction);
    return time;
}

void read_captures(const json& entries, std::uint64_t offset, container& sigmf)
{
    if (!entries.is_array() && !entries.is_null())
        bad_field("captures", entries, "an array");
    // The specification can be read as counting from core:offset or from the file's
    // start.
    if (!entries.empty() && count(entries[0], "core:sample_start") < offset)
        offset = 0;
    sigmf.sigmf_offset = offset;
    std::uint64_t last_index = 0;
    for (const json& entry : entries) {
        if (!entry.is_object())
            bad_field("one of captures", entry, "an object");
        const capture& last = sigmf.captures.back();
        const std::uint64_t start = count(entry, "core:sample_start").value_or(0);
        if (start < offset + last.first_sample)
            bad_field("core:sample_start", start, "no lower than the capture's before");
        capture next{ start - offset,
                      last.first_byte + count(entry, "core:header_bytes").value_or(0),
                      number(entry, "core:frequency"), datetime(entry, sigmf.warnings) };
        if (next.first_byte > largest_count)
            bad_field("the sum of core:header_bytes", next.first_byte, "at most 2^53");
        const auto index = count(entry, "core:global_index");
        if (!next.time && last.time && index && sigmf.sample_rate &&
            *sigmf.sample_rate > 0)
            next.time = date_after(*last.time, (double(*index) - double(last_index)) /
                                                   *sigmf.sample_rate);
        last_index = index.value_or(start);
        if (next.first_sample == last.first_sample)
            sigmf.captures.pop_back();
        sigmf.captures.push_back(next);
    }
}

bool nests_deeper(const json& value, int levels)
{
    return value.is_structured() &&
           (levels == 0 || std::any_of(value.begin(), value.end(), [=](const json& part) {
                return nests_deeper(part, levels - 1);
            }));
}

json parse(const std::string& text)
{
    try {
        json metadata = json::parse(text);
        // Writing it out again takes stack for each level.
        if (nests_deeper(metadata, deepest_metadata))
            throw std::invalid_argument(std::format(
                "its metadata nests deeper than {} levels", deepest_metadata));
        return metadata;
    } catch (const json::exception& error) {
        throw std::invalid_argument(std::string("its metadata is not UTF-8 JSON: ") +
                                    error.what());
    }
}

/// Leaves it to the caller to say where the data is.
container describe(const json& metadata)
{
    const json& global = field(metadata, "global");
    if (!global.is_object())
        throw std::invalid_argument("its metadata has no \"global\" object");
    if (field(global, "core:metadata_only") == true)
        throw std::invalid_argument("it is metadata only, with no samples");
    for (const json& extension : field(global, "core:extensions"))
        if (field(extension, "optional") == false)
            throw std::invalid_argument("it needs the SigMF extension " +
                                        excerpt(field(extension, "name")) +
                                        ", which is not supported");
    container sigmf;
    const json& datatype = field(global, "core:datatype");
    if (datatype.is_string())
        sigmf.stored = encoding::parse(datatype);
    if (!sigmf.stored)
        bad_field("core:datatype", datatype, "a SigMF datatype such as cf32_le");
    sigmf.channels = count(global, "core:num_channels").value_or(1);
    if (sigmf.channels < 1 || sigmf.channels > 65536)
        bad_field("core:num_channels", sigmf.channels, "from 1 to 65536");
    sigmf.sample_rate = number(global, "core:sample_rate");
    read_captures(field(metadata, "captures"), count(global, "core:offset").value_or(0),
                  sigmf);
    sigmf.sigmf_metadata = metadata.dump();
    return sigmf;
}

void place_data(container& sigmf, const json& metadata, std::uint64_t first,
                std::uint64_t bytes)
{
    const std::uint64_t trailer =
        count(metadata["global"], "core:trailing_bytes").value_or(0);
    sigmf.end_byte = first + bytes - std::min(bytes, trailer);
    for (capture& each : sigmf.captures)
        each.first_byte += first;
}

std::optional<std::string> dataset_of(const json& metadata)
{
    const json& name = field(metadata["global"], "core:dataset");
    if (name.is_null())
        return std::nullopt;
    if (!name.is_string() || fs::path(name.get<std::string>()).has_parent_path())
        bad_field("core:dataset", name, "a bare file name");
    return name;
}

/// Finds the file whatever the case of its extension.
fs::path with_extension(const fs::path& stem, const std::string& extension)
{
    const fs::path upper = stem.string() + boost::to_upper_copy(extension);
    const fs::path lower = stem.string() + extension;
    return !fs::exists(lower) && fs::exists(upper) ? upper : lower;
}

struct tar_entry {
    std::uint64_t first_byte;
    std::uint64_t bytes;
    std::string text; // of metadata only
};

std::map<fs::path, tar_entry> list_tar(const fs::path& path)
{
    const open_file file(path);
    const std::unique_ptr<archive, int (*)(archive*)> tar(archive_read_new(),
                                                          archive_read_free);
    archive_read_support_format_tar(tar.get());
    int status = archive_read_open_fd(tar.get(), file.descriptor, 1 << 16);
    std::map<fs::path, tar_entry> entries;
    archive_entry* header = nullptr;
    while (status >= ARCHIVE_WARN &&
           (status = archive_read_next_header(tar.get(), &header)) != ARCHIVE_EOF &&
           status >= ARCHIVE_WARN) {
        const char* name = archive_entry_pathname(header);
        // macOS adds a "._" twin of every file.
        if (name == nullptr ||
            boost::starts_with(fs::path(name).filename().string(), "._"))
            continue;
        if (archive_entry_sparse_count(header) != 0)
            throw std::invalid_argument("it holds a sparse file; unpack it first");
        tar_entry& entry = entries[fs::path(name).replace_extension(extension_of(name))];
        entry.first_byte = archive_filter_bytes(tar.get(), 0);
        entry.bytes = archive_entry_size(header);
        if (extension_of(name) == ".sigmf-meta") {
            entry.text.resize(std::min<std::uint64_t>(
                { entry.bytes, longest_metadata, fs::file_size(path) }));
            archive_read_data(tar.get(), entry.text.data(), entry.text.size());
        }
    }
    if (entries.empty())
        throw std::invalid_argument(
            "it is not a tar archive; if it is compressed, unpack it first");
    return entries;
}

} // namespace

std::optional<fs::path> find_sigmf_metadata(const fs::path& path)
{
    const std::string extension = extension_of(path);
    if (extension == ".sigmf-meta")
        return path;
    if (extension == ".sigmf-data")
        return with_extension(fs::path(path).replace_extension(), ".sigmf-meta");
    // A shell's completion stops at "NAME.sigmf-".
    const fs::path stem =
        extension == ".sigmf-" ? fs::path(path).replace_extension() : path;
    if (auto metadata = with_extension(stem, ".sigmf-meta");
        !fs::exists(path) && fs::exists(metadata))
        return metadata;
    return std::nullopt;
}

container read_sigmf(const fs::path& metadata_path)
{
    const open_file readable(metadata_path);
    if (fs::file_size(metadata_path) > longest_metadata)
        throw std::invalid_argument("its metadata is longer than 256 MiB");
    std::ifstream file(metadata_path, std::ios::binary);
    const json metadata = parse({ std::istreambuf_iterator<char>(file), {} });
    container sigmf = describe(metadata);
    const auto dataset = dataset_of(metadata);
    sigmf.data_path =
        dataset
            ? metadata_path.parent_path() / *dataset
            : with_extension(fs::path(metadata_path).replace_extension(), ".sigmf-data");
    if (sigmf.data_path == "-")
        sigmf.data_path = "./-"; // not the standard input
    const open_file data(sigmf.data_path);
    place_data(sigmf, metadata, 0, fs::file_size(sigmf.data_path));
    return sigmf;
}

container read_sigmf_archive(const fs::path& archive, const std::string& member)
{
    const auto entries = list_tar(archive);
    std::vector<std::string> names;
    std::vector<fs::path> chosen;
    for (const auto& [name, entry] : entries) {
        if (name.extension() != ".sigmf-meta")
            continue;
        names.push_back(fs::path(name).replace_extension());
        if (member.empty() || member == name.stem() || member == names.back())
            chosen.push_back(name);
    }
    if (names.empty())
        throw std::invalid_argument("it holds no .sigmf-meta file");
    if (chosen.size() != 1)
        throw std::invalid_argument("give member (--member) as one of its recordings: " +
                                    boost::join(names, ", "));

    const json metadata = parse(entries.at(chosen[0]).text);
    container sigmf = describe(metadata);
    const auto dataset = dataset_of(metadata);
    const fs::path data_name = dataset
                                   ? chosen[0].parent_path() / *dataset
                                   : fs::path(chosen[0]).replace_extension(".sigmf-data");
    const auto data =
        entries.find(fs::path(data_name).replace_extension(extension_of(data_name)));
    if (data == entries.end())
        throw std::invalid_argument("it does not hold " + data_name.string());
    sigmf.data_path = archive;
    place_data(sigmf, metadata, data->second.first_byte, data->second.bytes);
    return sigmf;
}

} // namespace gr::cuband
