id: cuband_stage_am_demod
label: AM Demodulator Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: alpha
    label: Alpha
    dtype: real
    default: '1e-3'

value: ${ cuband.stage.am_demod(alpha) }

asserts:
- ${ 0 < alpha <= 1 }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.am_demod(${alpha})

documentation: |-
    Gives the envelope less its running mean. List its ID in a GPU Chain block.

file_format: 1
