// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stage.h>

namespace gr::cuband
{
namespace
{

__extension__ using wide = __int128;

std::uint64_t round_half_up(wide numerator, std::uint64_t denominator)
{
    return static_cast<std::uint64_t>((2 * numerator + denominator) /
                                      (2 * wide(denominator)));
}

} // namespace

std::uint64_t stage_geometry::outputs_after(std::uint64_t inputs) const
{
    const wide steps = wide(inputs) * interpolation - lag;
    return steps < 0 ? 0 : static_cast<std::uint64_t>(steps / decimation);
}

std::size_t stage_geometry::most_outputs(std::size_t inputs) const
{
    return (inputs * interpolation + decimation - 1) / decimation;
}

std::uint64_t stage_geometry::tag_position(std::uint64_t offset, unsigned delay) const
{
    const wide on_grid = wide(round_half_up(offset, tag_grid) + delay) * tag_grid;
    return round_half_up(on_grid * interpolation, decimation);
}

} // namespace gr::cuband
