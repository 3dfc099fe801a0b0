// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/message_outlet.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>

#include <boost/thread/thread.hpp>

namespace gr::cuband
{

message_outlet::message_outlet(gr::basic_block& sender, const pmt::pmt_t& port)
    : d_sender(sender)
{
    for (pmt::pmt_t rest = sender.message_subscribers(port); pmt::is_pair(rest);
         rest = pmt::cdr(rest)) {
        const pmt::pmt_t target = pmt::car(rest);
        d_receivers.push_back({ gr::cast_to_block_sptr(
                                    global_block_registry.block_lookup(pmt::car(target))),
                                pmt::cdr(target) });
    }
}

bool message_outlet::wait_for_room(const receiver& to, std::size_t longest_queue) const
{
    while (to.block.get() != &d_sender && to.block->nmsgs(to.port) > longest_queue) {
        if (to.block->finished() || !to.block->detail() || to.block->detail()->done())
            return false;
        boost::this_thread::sleep(boost::posix_time::microseconds(200));
    }
    return true;
}

void message_outlet::publish(const pmt::pmt_t& message, std::size_t longest_queue)
{
    for (const receiver& to : d_receivers)
        if (wait_for_room(to, longest_queue))
            to.block->post(to.port, message);
}

void message_outlet::wait_until_taken()
{
    for (const receiver& to : d_receivers)
        wait_for_room(to, 0);
}

} // namespace gr::cuband
