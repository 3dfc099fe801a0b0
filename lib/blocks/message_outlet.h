// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <vector>

namespace gr::cuband
{

/*!
 * \brief Publishes on a message port with back-pressure.
 *
 * GNU Radio's message queues either grow without bound or drop their oldest entry. This
 * waits for a slow receiver instead. Stopping the flowgraph interrupts the wait.
 */
class message_outlet
{
public:
    message_outlet(gr::basic_block& sender, const pmt::pmt_t& port);

    bool connected() const { return !d_receivers.empty(); }
    /// \param longest_queue messages that may wait at a receiver
    void publish(const pmt::pmt_t& message, std::size_t longest_queue);
    /// A receiver that is told to finish may skip what it has not taken up yet.
    void wait_until_taken();

private:
    struct receiver {
        gr::block_sptr block;
        pmt::pmt_t port;
    };

    /// False if the receiver has finished and takes nothing more.
    bool wait_for_room(const receiver& to, std::size_t longest_queue) const;

    gr::basic_block& d_sender;
    std::vector<receiver> d_receivers;
};

} // namespace gr::cuband
