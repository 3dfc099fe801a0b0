// SPDX-License-Identifier: GPL-3.0-or-later
// Files that begin with a binary header: WAV and SDRangel's.
#include "recording/clues.h"
#include "recording/open_file.h"

#include <boost/crc.hpp>
#include <boost/endian/arithmetic.hpp>
#include <sndfile.h>

#include <array>
#include <cstring>
#include <ctime>
#include <format>
#include <map>
#include <memory>

namespace gr::cuband
{
namespace
{

using boost::endian::little_uint16_t;
using boost::endian::little_uint32_t;
using boost::endian::little_uint64_t;

encoding encoding_of(const SF_INFO& info)
{
    static const std::map<int, std::pair<char, int>> subtypes{
        { SF_FORMAT_PCM_U8, { 'u', 1 } }, { SF_FORMAT_PCM_16, { 'i', 2 } },
        { SF_FORMAT_PCM_24, { 'i', 3 } }, { SF_FORMAT_PCM_32, { 'i', 4 } },
        { SF_FORMAT_FLOAT, { 'f', 4 } },  { SF_FORMAT_DOUBLE, { 'f', 8 } },
    };
    const int type = info.format & SF_FORMAT_TYPEMASK;
    const auto subtype = subtypes.find(info.format & SF_FORMAT_SUBMASK);
    const bool is_wav = type == SF_FORMAT_WAV || type == SF_FORMAT_WAVEX ||
                        type == SF_FORMAT_RF64 || type == SF_FORMAT_W64;
    if (!is_wav || subtype == subtypes.end())
        throw std::invalid_argument("it must be WAV with plain PCM or float samples");
    if (info.channels > 2)
        throw std::invalid_argument(std::format(
            "it has {} channels; it must have 1 (real) or 2 (I and Q)", info.channels));
    const auto [kind, bytes] = subtype->second;
    return { .complex = info.channels == 2,
             .kind = kind,
             .bytes = bytes,
             .bits = 8 * bytes,
             .big_endian = (info.format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG };
}

/// The chunk in which SDR programs keep the tuning. Some put XML there instead.
std::optional<double> auxi_frequency(SNDFILE* sound)
{
    struct {
        little_uint16_t start_year;
        std::array<little_uint16_t, 15> rest_of_times;
        little_uint32_t center_frequency;
    } auxi{};
    SF_CHUNK_INFO chunk{ "auxi", 4, sizeof auxi, &auxi };
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(sound, &chunk);
    if (found == nullptr || sf_get_chunk_data(found, &chunk) != SF_ERR_NO_ERROR ||
        auxi.start_year < 1970 || auxi.start_year > 2200 || auxi.center_frequency == 0)
        return std::nullopt;
    return auxi.center_frequency;
}

std::uint64_t declared_data_bytes(SNDFILE* sound)
{
    SF_CHUNK_INFO chunk{ "data", 4, 0, nullptr };
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(sound, &chunk);
    return found != nullptr && sf_get_chunk_size(found, &chunk) == SF_ERR_NO_ERROR
               ? chunk.datalen
               : 0;
}

} // namespace

container read_wav(const std::filesystem::path& path)
{
    const open_file file(path);
    SF_INFO info{};
    const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound(
        sf_open_fd(dup(file.descriptor), SFM_READ, &info, SF_TRUE), sf_close);
    if (!sound)
        throw std::invalid_argument(std::string("it is not a readable WAV file: ") +
                                    sf_strerror(nullptr));
    container wav;
    wav.data_path = path;
    wav.stored = encoding_of(info);
    wav.sample_rate = info.samplerate;
    capture& whole = wav.captures.front();
    whole.center_frequency = auxi_frequency(sound.get());
    // libsndfile does not say where the samples begin, but it goes there.
    sf_seek(sound.get(), 0, SEEK_SET);
    whole.first_byte = lseek(file.descriptor, 0, SEEK_CUR);

    const std::uint64_t bytes = info.frames * wav.stored->sample_bytes();
    const std::uint64_t rest = std::filesystem::file_size(path) - whole.first_byte;
    const std::uint64_t declared = declared_data_bytes(sound.get());
    constexpr std::uint64_t see_rf64_header = 0xffffffff;
    wav.end_byte = whole.first_byte + bytes;
    if (declared > rest && declared != see_rf64_header)
        wav.warnings.push_back(std::format(
            "it is cut off: its header promises {} more bytes", declared - rest));
    // Recorders that were killed, or that ran past 4 GiB, leave a length that is too
    // small.
    if (constexpr std::uint64_t longest_trailer = 1 << 16;
        rest - bytes > longest_trailer || bytes == 0) {
        wav.end_byte.reset();
        if (rest != bytes)
            wav.warnings.emplace_back(
                "its header gives too short a length; reading to the end");
    }
    return wav;
}

container read_sdriq(const std::filesystem::path& path)
{
    struct {
        little_uint32_t sample_rate;
        little_uint64_t center_frequency;
        little_uint64_t milliseconds;
        little_uint32_t bits;
        little_uint32_t unused;
        little_uint32_t checksum;
    } header{};
    const bool whole =
        read(open_file(path).descriptor, &header, sizeof header) == sizeof header;
    boost::crc_32_type checksum;
    checksum.process_bytes(&header, sizeof header - sizeof header.checksum);
    if (!whole || checksum() != header.checksum ||
        (header.bits != 16 && header.bits != 24))
        throw std::invalid_argument("its SDRangel header is damaged");

    container sdriq;
    sdriq.data_path = path;
    sdriq.stored = { .complex = true,
                     .kind = 'i',
                     .bytes = header.bits == 16 ? 2 : 4,
                     .bits = int(header.bits) };
    sdriq.sample_rate = header.sample_rate;
    sdriq.captures = { { .first_byte = sizeof header,
                         .center_frequency = double(header.center_frequency),
                         .time =
                             date_after({ header.milliseconds / 1000 },
                                        double(header.milliseconds % 1000) / 1000) } };
    return sdriq;
}

} // namespace gr::cuband
