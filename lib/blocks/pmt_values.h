// SPDX-License-Identifier: GPL-3.0-or-later
// Numbers and times as tags and messages carry them.
#pragma once

#include <gnuradio/cuband/utc_time.h>

#include <pmt/pmt.h>

namespace gr::cuband
{

inline double to_number(const pmt::pmt_t& value)
{
    return pmt::is_uint64(value) ? double(pmt::to_uint64(value)) : pmt::to_double(value);
}

inline utc_time to_time(const pmt::pmt_t& value)
{
    return { pmt::to_uint64(pmt::tuple_ref(value, 0)),
             to_number(pmt::tuple_ref(value, 1)) };
}

inline pmt::pmt_t to_pmt(const utc_time& time)
{
    return pmt::make_tuple(pmt::from_uint64(time.seconds),
                           pmt::from_double(time.fraction));
}

} // namespace gr::cuband
