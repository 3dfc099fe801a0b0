id: cuband_stage_fft_filter
label: FFT Filter Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: decimation
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: raw
    default: '[1]'

value: ${ cuband.stage.fft_filter(decimation, taps) }

asserts:
- ${ decimation >= 1 }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.fft_filter(${decimation}, ${taps})
    callbacks:
    - self.${id}.set_taps(${taps})

documentation: |-
    Filters every channel alike. List its ID in a GPU Chain block.

file_format: 1
