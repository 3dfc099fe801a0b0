// SPDX-License-Identifier: GPL-3.0-or-later
// Many blocks on one device, and a device that others have filled.
#include "tests/rig.h"

using namespace gr::cuband;
using namespace gr::cuband::test;

namespace
{

constexpr std::size_t mib = 1 << 20;

/// Each has sources of its own, and all run at once.
void run_together(const std::vector<subject>& subjects, std::size_t samples)
{
    const auto flowgraph = gr::make_top_block("test");
    std::vector<stimulus> inputs;
    std::vector<witness> witnesses;
    for (const subject& each : subjects) {
        inputs.emplace_back(each, "cf32", samples / each.input_width,
                            manners{ samples / 4, 8, unsigned(inputs.size()) });
        inputs.back().connect(*flowgraph, each);
        witnesses.emplace_back(*flowgraph, each, manners{});
    }
    without_hanging("a crowd", [&] { flowgraph->run(); });
    for (std::size_t index = 0; index < subjects.size(); ++index)
        witnesses[index].judge(inputs[index], true);
}

std::vector<buffer<std::byte>> fill_but_for(device& card, std::size_t room)
{
    std::vector<buffer<std::byte>> ballast;
    while (card.free_memory() > room + mib)
        ballast.push_back(card.allocate<std::byte>(
            std::max(2 * mib, (card.free_memory() - room) / (4 * mib) * (2 * mib))));
    return ballast;
}

} // namespace

class test_crowding : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(test_crowding);
    CPPUNIT_TEST(thirty_two_blocks_share_a_device);
    CPPUNIT_TEST(searches_leave_room_for_more);
    CPPUNIT_TEST(with_64_mib_free_a_block_runs_or_says_why_not);
    CPPUNIT_TEST_SUITE_END();

    void thirty_two_blocks_share_a_device()
    {
        std::vector<subject> crowd;
        crowd.reserve(32);
        for (unsigned index = 0; index < 32; ++index)
            crowd.push_back(draw_subject(kind(index % kinds), index, {}));
        run_together(crowd, 100000);
    }

    void searches_leave_room_for_more()
    {
        const auto here = device::open();
        const std::size_t free = here->free_memory();
        const unsigned searches = here->is_gpu() ? 32 : 3;
        std::vector<subject> crowd;
        crowd.reserve(searches);
        for (unsigned index = 0; index < searches; ++index)
            crowd.push_back(draw_subject(kind::search, index, {}));
        run_together(crowd, 600000);
        if (here->is_gpu())
            CPPUNIT_ASSERT_GREATER(free / 20, here->free_memory());
    }

    // The host's memory cannot be filled in safety; there, a cap stands in.
    void with_64_mib_free_a_block_runs_or_says_why_not()
    {
        const auto here = device::open();
        const auto ballast = here->is_gpu() ? fill_but_for(*here, 64 * mib)
                                            : std::vector<buffer<std::byte>>();
        const block_options options{ "auto", "cf32", here->is_gpu() ? 0 : 64 << 20 };
        for (int which = 0; which < kinds; ++which) {
            try {
                run_together({ draw_subject(kind(which), 1, options) }, 100000);
            } catch (const out_of_memory& error) {
                std::cout << "with 64 MiB free: " << error.what() << '\n';
                // These need that much for their tables, and for cuBLAS.
                CPPUNIT_ASSERT(kind(which) == kind::search ||
                               kind(which) == kind::matrix);
            }
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(test_crowding);
