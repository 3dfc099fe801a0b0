// SPDX-License-Identifier: GPL-3.0-or-later
// Lets tests make device operations fail, on either device.
#pragma once

#include <cstdint>

namespace gr::cuband
{

enum class operation { allocate, lock_pages, plan, copy, launch };

/// Fails one operation of this kind, after \p skip of them have passed.
void inject_fault(operation kind, std::int64_t skip);
void clear_faults();
/// How many of this kind the process has attempted.
std::int64_t operation_count(operation kind);

/// Counts an operation and says whether it is to fail.
bool fault_strikes(operation kind);
/// The same, throwing device_error.
void fault_point(operation kind);

} // namespace gr::cuband
