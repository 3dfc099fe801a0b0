id: cuband_stage_fm_demod
label: FM Demodulator Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: gain
    label: Gain
    dtype: real
    default: '1'

value: ${ cuband.stage.fm_demod(gain) }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.fm_demod(${gain})

documentation: |-
    Gives the gain times the step in phase. List its ID in a GPU Chain block.

file_format: 1
