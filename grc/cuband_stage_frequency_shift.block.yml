id: cuband_stage_frequency_shift
label: Frequency Shift Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: sample_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: frequency
    label: Frequency
    dtype: real
    default: '0'

value: ${ cuband.stage.frequency_shift(sample_rate, frequency) }

asserts:
- ${ sample_rate > 0 }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.frequency_shift(${sample_rate}, ${frequency})
    callbacks:
    - self.${id}.set_frequency(${frequency})

documentation: |-
    Moves the spectrum up by the frequency. List its ID in a GPU Chain block.

file_format: 1
