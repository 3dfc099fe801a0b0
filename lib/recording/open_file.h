// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace gr::cuband
{

/// Owns a descriptor for reading. "-" is the standard input.
class open_file
{
public:
    // A named pipe would block here until it had a writer.
    explicit open_file(const std::string& path)
        : descriptor(path == "-" ? dup(STDIN_FILENO)
                                 : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))
    {
        if (descriptor < 0)
            throw std::invalid_argument("cannot open " + path + ": " +
                                        std::generic_category().message(errno));
    }
    ~open_file() { close(descriptor); }
    open_file(const open_file&) = delete;
    open_file& operator=(const open_file&) = delete;

    const int descriptor;
};

} // namespace gr::cuband
