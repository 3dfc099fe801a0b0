id: cuband_stage_tuner_bank
label: Tuner Bank Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: sample_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: frequencies
    label: Offsets (Hz)
    dtype: real_vector
    default: '[0]'
-   id: decimation
    label: Decimation
    dtype: int
    default: '8'
-   id: taps
    label: Taps
    dtype: real_vector
    default: '[]'

value: ${ cuband.stage.tuner_bank(sample_rate, frequencies, decimation, taps) }

asserts:
- ${ 1 <= len(frequencies) <= 4096 }
- ${ max(map(abs, frequencies)) <= sample_rate / 2 }
- ${ 1 <= decimation <= 2**18 }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.tuner_bank(${sample_rate}, ${frequencies}, ${decimation}, ${taps})
    callbacks:
    - self.${id}.set_frequencies(${frequencies})

documentation: |-
    Tunes to many frequencies at once. List its ID in a GPU Chain block.

file_format: 1
