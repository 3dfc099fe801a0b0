id: cuband_stage_resampler
label: Resampler Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: interpolation
    label: Interpolation
    dtype: int
    default: '1'
-   id: decimation
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: real_vector
    default: '[]'

value: ${ cuband.stage.resampler(interpolation, decimation, taps) }

asserts:
- ${ 1 <= interpolation <= 65536 }
- ${ 1 <= decimation <= 65536 }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.resampler(${interpolation}, ${decimation}, ${taps})

documentation: |-
    Changes the rate of every channel. List its ID in a GPU Chain block.

file_format: 1
