// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/buffer.h>
#include <gnuradio/buffer_type.h>

namespace gr::cuband
{

/*!
 * \brief The output buffer of a stream_block: anonymous memory, mapped twice.
 *
 * GNU Radio's own takes two of the system's 4,096 System V segments for each port, and
 * with its file back end cannot be page-locked. This one has neither limit, and the
 * scheduler takes it for the default kind.
 */
class output_ring : public gr::buffer
{
public:
    static gr::buffer_type type();
    static gr::buffer_sptr make_buffer(int items, std::size_t item_bytes,
                                       std::uint64_t downstream_lcm,
                                       std::uint32_t downstream_multiple,
                                       gr::block_sptr link, const gr::block_sptr& owner);

    output_ring(std::size_t items, std::size_t item_bytes, std::uint64_t downstream_lcm,
                std::uint32_t downstream_multiple, gr::block_sptr link);
    ~output_ring() override;

    int space_available() override;
    void post_work(int /*items*/) override {}
    // Pure virtual after GNU Radio 3.10.12 and absent before, hence no `override`.
    gr::buffer_type get_buffer_type() const { return type(); }

private:
    unsigned index_add(unsigned a, unsigned b) override { return (a + b) % d_bufsize; }
    unsigned index_sub(unsigned a, unsigned b) override
    {
        return (a + d_bufsize - b) % d_bufsize;
    }
};

} // namespace gr::cuband
