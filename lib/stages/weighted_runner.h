// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

namespace gr::cuband
{

/// A runner whose taps or matrix can be replaced on the device, with no new plans.
class weighted_runner : public stage_runner
{
public:
    /// Device memory to be filled, row by row, before take_weights().
    virtual void* weights() = 0;
    virtual void take_weights(queue& /*on*/) {}
    /// Instead of both: reads the caller's device memory from now on, if it can.
    virtual bool borrow_weights(const void* /*dense*/, matrix_order /*order*/)
    {
        return false;
    }

    /// Fills and takes them from host memory, and returns when that is done.
    template <class T>
    void write_weights(device& on, const std::vector<T>& values)
    {
        on.write(weights(), values.data(), values.size() * sizeof(T));
        const auto once = on.make_queue();
        take_weights(*once);
        once->finish();
    }
};

} // namespace gr::cuband
