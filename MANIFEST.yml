title: gr-cuband
version: 0.1.0
brief: GPU blocks that channelize, filter and search wideband streams at the speed of PCIe
tags: [cuda, gpu, channelizer, filter, detection, sigmf]
author: [The gr-cuband maintainers]
license: GPL-3.0-or-later
gr_supported_version: ['3.10']
