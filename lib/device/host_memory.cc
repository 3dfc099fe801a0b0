// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/host_memory.h"

#include <unistd.h>

#include <fstream>
#include <string>

namespace gr::cuband
{

std::size_t available_host_memory()
{
    std::ifstream table("/proc/meminfo");
    std::size_t kib = 0;
    for (std::string word; table >> word;)
        if (word == "MemAvailable:" && table >> kib)
            return kib * 1024;
    // A chroot may have no /proc.
    return sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

} // namespace gr::cuband
