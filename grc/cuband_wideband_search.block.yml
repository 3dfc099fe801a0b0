id: cuband_wideband_search
label: GPU Wideband Search
category: '[cuband]'
flags: [python, cpp]

parameters:
-   id: sample_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: center_frequency
    label: Center Frequency
    dtype: real
    default: '0'
-   id: false_alarm_rate
    label: False Alarms per Sample
    category: Criteria
    dtype: real
    default: '1e-9'
    hide: part
-   id: min_snr_db
    label: Min SNR (dB)
    category: Criteria
    dtype: real
    default: '-100'
    hide: part
-   id: min_bandwidth
    label: Min Bandwidth (Hz)
    category: Criteria
    dtype: real
    default: '0'
    hide: part
-   id: min_duration
    label: Min Duration (s)
    category: Criteria
    dtype: real
    default: '0'
    hide: part
-   id: ignored_ranges
    label: Ignored Ranges (Hz)
    category: Criteria
    dtype: raw
    default: '[]'
    hide: part
-   id: resolution
    label: Resolution (Hz)
    category: Method
    dtype: raw
    default: None
    hide: ${ 'part' if resolution is None else 'none' }
-   id: integration
    label: Integration (s)
    category: Method
    dtype: raw
    default: None
    hide: ${ 'part' if integration is None else 'none' }
-   id: noise_floor
    label: Noise Floor (dBFS)
    category: Method
    dtype: raw
    default: None
    hide: ${ 'part' if noise_floor is None else 'none' }
-   id: join_gap
    label: Join Gap (s)
    category: Method
    dtype: raw
    default: None
    hide: ${ 'part' if join_gap is None else 'none' }
-   id: report_interval
    label: Report Interval (s)
    category: Method
    dtype: raw
    default: None
    hide: ${ 'part' if report_interval is None else 'none' }
-   id: max_burst_samples
    label: Max Samples per PDU
    category: Outputs
    dtype: int
    default: '4096'
    hide: part
-   id: spectrum_size
    label: Spectrum Size
    category: Outputs
    dtype: int
    default: '1024'
    hide: part
-   id: spectrum_rate
    label: Spectrum Rows per Second
    category: Outputs
    dtype: real
    default: '20'
    hide: part
-   id: spectrum_max_hold
    label: Spectrum Max Hold
    category: Outputs
    dtype: bool
    default: 'False'
    hide: part
-   id: input_format
    label: Input Format
    dtype: enum
    options: [cf32, cs16, cs8, cu8, f32, s16]
    option_labels: [Complex Float32, Complex Int16, Complex Int8, Complex UInt8, Real Float32, Real Int16]
    option_attributes:
        port: [complex, sc16, sc8, sc8, float, short]
    hide: part
-   id: device
    label: Device
    category: Device
    dtype: string
    default: auto
    options: [auto, cuda, 'cuda:1', cpu]
    hide: ${ 'part' if device == 'auto' else 'none' }
-   id: max_memory
    label: Max Memory (bytes)
    category: Device
    dtype: int
    default: '0'
    hide: part

inputs:
-   domain: stream
    dtype: ${ input_format.port }
-   domain: message
    id: command
    optional: true

outputs:
-   label: spectrum
    domain: stream
    dtype: float
    vlen: ${ spectrum_size }
    optional: true
-   domain: message
    id: detections
    optional: true
-   domain: message
    id: bursts
    optional: true

asserts:
- ${ sample_rate > 0 }
- ${ 1e-30 <= false_alarm_rate <= 1e-4 }
- ${ min_bandwidth >= 0 }
- ${ min_duration >= 0 }
- ${ resolution is None or resolution >= sample_rate / 2**22 }
- ${ integration is None or integration > 0 }
- ${ noise_floor is None or -200 <= noise_floor <= 200 }
- ${ join_gap is None or 0 <= join_gap <= 3600 }
- ${ report_interval is None or report_interval > 0 }
- ${ 16 <= max_burst_samples <= 2**19 }
- ${ 2 <= spectrum_size <= 2**18 }
- ${ spectrum_rate > 0 }
- ${ all([low < high for low, high in ignored_ranges]) }
- ${ cuband.companion.is_device(device) }
- ${ max_memory >= 0 }

templates:
    imports: |-
        import gnuradio.cuband.companion
        from gnuradio import cuband
    make: |-
        cuband.wideband_search(
            ${sample_rate}, ${center_frequency},
            resolution=${resolution}, integration=${integration},
            noise_floor=${noise_floor}, join_gap=${join_gap},
            report_interval=${report_interval},
            false_alarm_rate=${false_alarm_rate}, min_snr_db=${min_snr_db},
            min_bandwidth=${min_bandwidth}, min_duration=${min_duration},
            ignored_ranges=${ignored_ranges}, max_burst_samples=${max_burst_samples},
            spectrum_size=${spectrum_size}, spectrum_rate=${spectrum_rate},
            spectrum_max_hold=${spectrum_max_hold},
            device=${device}, input_format='${input_format}', max_memory=${max_memory})
    callbacks:
    - set_center_frequency(${center_frequency})
    - set_false_alarm_rate(${false_alarm_rate})
    - set_min_snr_db(${min_snr_db})
    - set_min_bandwidth(${min_bandwidth})
    - set_min_duration(${min_duration})
    - set_ignored_ranges(${ignored_ranges})

cpp_templates:
    includes:
    - '#include <gnuradio/cuband/wideband_search.h>'
    declarations: gr::cuband::wideband_search::sptr ${id};
    make: |-
        <%! from gnuradio.cuband.companion import cpp, cpp_options %>\
        this->${id} = gr::cuband::wideband_search::make(
            ${cpp(sample_rate)}, ${cpp(center_frequency)},
            {{${cpp(false_alarm_rate)}, ${cpp(min_snr_db)},
              ${cpp(min_bandwidth)}, ${cpp(min_duration)},
              ${cpp(ignored_ranges, 'std::vector<std::pair<double, double>>')}},
             ${cpp(max_burst_samples)}, ${cpp(spectrum_size)},
             ${cpp(spectrum_rate)}, ${cpp(spectrum_max_hold)},
             {${cpp(resolution, 'std::optional<double>')}, ${cpp(integration, 'std::optional<double>')}, ${cpp(noise_floor, 'std::optional<double>')},
              ${cpp(join_gap, 'std::optional<double>')}, ${cpp(report_interval, 'std::optional<double>')}}},
            ${cpp_options(device, input_format, max_memory)});
    callbacks:
    - |-
        <%! from gnuradio.cuband.companion import cpp %>\
        set_center_frequency(${cpp(center_frequency)})
    - |-
        <%! from gnuradio.cuband.companion import cpp %>\
        set_false_alarm_rate(${cpp(false_alarm_rate)})
    - |-
        <%! from gnuradio.cuband.companion import cpp %>\
        set_min_snr_db(${cpp(min_snr_db)})
    - |-
        <%! from gnuradio.cuband.companion import cpp %>\
        set_min_bandwidth(${cpp(min_bandwidth)})
    - |-
        <%! from gnuradio.cuband.companion import cpp %>\
        set_min_duration(${cpp(min_duration)})
    - |-
        <%! from gnuradio.cuband.companion import cpp %>\
        set_ignored_ranges(${cpp(ignored_ranges, 'std::vector<std::pair<double, double>>')})
    link: [gnuradio::gnuradio-cuband]
    packages: [gnuradio-cuband]

documentation: |-
    Finds the signals in a stream. It needs only the sample rate, and follows rx_rate,
    rx_freq and rx_time tags.

    detections gives a dictionary for each signal, and bursts its samples as PDUs.
    spectrum gives rows in dB for a Vector Sink or Time Raster Sink. command takes a
    dictionary of new criteria. Ignored ranges are (low, high) pairs.

    The settings under Method are chosen from the sample rate while they are None. The
    noise floor is the power of the noise in the whole band.

file_format: 1
