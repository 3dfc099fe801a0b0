id: cuband_stage_power
label: Power Stage
category: '[cuband]/Stages'
flags: [show_id, python]

value: ${ cuband.stage.power() }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.power()

documentation: |-
    Gives the squared magnitude of each sample. List its ID in a GPU Chain block.

file_format: 1
