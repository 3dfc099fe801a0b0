id: cuband_stage_fm_mod
label: FM Modulator Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: sensitivity
    label: Sensitivity (rad)
    dtype: real
    default: '1'

value: ${ cuband.stage.fm_mod(sensitivity) }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.fm_mod(${sensitivity})

documentation: |-
    Turns the phase by the sensitivity for each unit of input. List its ID in a GPU
    Chain block.

file_format: 1
