id: cuband_wideband_search
label: GPU Wideband Search
category: '[cuband]'
flags: [python]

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
- ${ 16 <= max_burst_samples <= 2**19 }
- ${ 2 <= spectrum_size <= 2**18 }
- ${ spectrum_rate > 0 }

templates:
    imports: from gnuradio import cuband
    make: |-
        cuband.wideband_search(
            ${sample_rate}, ${center_frequency},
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

documentation: |-
    Finds the signals in a stream. It needs only the sample rate, and follows rx_rate,
    rx_freq and rx_time tags.

    detections gives a dictionary for each signal, and bursts its samples as PDUs.
    spectrum gives rows in dB for a Vector Sink or Time Raster Sink. command takes a
    dictionary of new criteria. Ignored ranges are (low, high) pairs.

file_format: 1
