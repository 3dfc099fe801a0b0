// SPDX-License-Identifier: GPL-3.0-or-later
// From C++20 on, fmt 9 wants a format that is known at compile time, which the wrappers
// of GNU Radio 3.10.5's logger cannot give it. So the text is formatted here, and goes
// to the spdlog logger inside.
#pragma once

#include <gnuradio/logger.h>

#include <format>

namespace gr::cuband
{

template <class... Values>
void log_line(gr::logger& to, spdlog::level::level_enum level,
              std::format_string<Values...> format, Values&&... values)
{
    const std::string text = std::format(format, std::forward<Values>(values)...);
    to.d_logger->log(level, spdlog::string_view_t(text));
}

} // namespace gr::cuband
