id: cuband_stage_deemphasis
label: De-emphasis Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: sample_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: tau
    label: Tau (s)
    dtype: real
    default: '75e-6'

value: ${ cuband.stage.deemphasis(sample_rate, tau) }

asserts:
- ${ sample_rate > 0 }
- ${ tau > 0 }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.deemphasis(${sample_rate}, ${tau})

documentation: |-
    The low-pass that follows an FM demodulator. List its ID in a GPU Chain block.

file_format: 1
