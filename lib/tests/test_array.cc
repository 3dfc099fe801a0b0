// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/diagnoses.h"
#include "device/faults.h"
#include "tests/support.h"

#include <gnuradio/cuband/array.h>

using namespace gr::cuband;
using namespace gr::cuband::test;

class test_array : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(test_array);
    CPPUNIT_TEST(vectors_go_in_and_out);
    CPPUNIT_TEST(device_memory_is_used_in_place);
    CPPUNIT_TEST(a_fault_gives_an_error_or_the_right_result);
    CPPUNIT_TEST(a_diagnosis_is_a_cause_and_a_remedy);
    CPPUNIT_TEST_SUITE_END();

    std::mt19937 d_random{ 1 };
    const samples d_signal = noise(150000, d_random);
    const samples d_taps = noise(40, d_random);

    exact_samples full_convolution() const
    {
        samples padded = d_signal;
        padded.resize(d_signal.size() + d_taps.size() - 1);
        return fir(padded, d_taps, 1);
    }

    void vectors_go_in_and_out()
    {
        samples got;
        array::convolve(d_signal, d_taps, array::into(got));
        assert_close(got, full_convolution());
        std::vector<double> wrong_type;
        CPPUNIT_ASSERT_THROW(array::fft(d_signal, array::into(wrong_type)),
                             std::invalid_argument);
    }

    void device_memory_is_used_in_place()
    {
        const auto on = device::open();
        const auto work = on->make_queue();
        const exact_samples want = full_convolution();
        const auto input = on->upload(d_signal);
        const auto output = on->allocate<std::complex<float>>(want.size());
        const int gpu = on->is_gpu() ? std::stoi(on->info().id.substr(5)) : -1;
        const auto view_of = [&](const auto& values) {
            return array::view(values.data(), sample_type::cf32,
                               { std::int64_t(values.size()) }, {}, gpu);
        };
        array::options how;
        work->launch([&](void* stream) { how.stream = stream; });
        work->finish();
        array::convolve(view_of(input), d_taps, array::into(view_of(output)), "full",
                        how);
        assert_close(download(*on, *work, output), want);
    }

    void a_fault_gives_an_error_or_the_right_result()
    {
        const exact_samples want = full_convolution();
        int errors = 0;
        for (const auto kind :
             { operation::allocate, operation::plan, operation::copy, operation::launch })
            for (std::int64_t skip = 0, met = 1; skip < met; ++skip) {
                array::clear_cache();
                samples got;
                const std::int64_t before = operation_count(kind);
                inject_fault(kind, skip);
                try {
                    array::convolve(d_signal, d_taps, array::into(got));
                    met = operation_count(kind) - before;
                } catch (const device_error&) {
                    ++errors;
                    met = skip + 2;
                    array::convolve(d_signal, d_taps, array::into(got));
                }
                clear_faults();
                assert_close(got, want);
            }
        CPPUNIT_ASSERT(errors >= 4);
    }

    void a_diagnosis_is_a_cause_and_a_remedy()
    {
        using namespace diagnosis;
        CPPUNIT_ASSERT(
            old_driver(12040, 13000)
                .contains("CUDA 12.4, but gr-cuband was built with CUDA 13.0"));
        for (const std::string& text :
             { built_without_cuda(), no_driver(), no_gpu(), old_driver(12040, 13000),
               no_code(), memory_full("planning"), last_gpu("cuda:0") }) {
            CPPUNIT_ASSERT_MESSAGE(text, text.contains(". "));
            CPPUNIT_ASSERT_EQUAL_MESSAGE(text, text.find(". "), text.rfind(". "));
            CPPUNIT_ASSERT_EQUAL('.', text.back());
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(test_array);
