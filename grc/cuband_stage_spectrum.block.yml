id: cuband_stage_spectrum
label: Spectrum Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: size
    label: Size
    dtype: int
    default: '1024'
-   id: average
    label: Frames per Row
    dtype: int
    default: '1'
-   id: overlap
    label: Overlap (samples)
    dtype: int
    default: '0'
-   id: window
    label: Window
    dtype: real_vector
    default: '[]'
    hide: part
-   id: max_hold
    label: Max Hold
    dtype: bool
    default: 'False'
    hide: part
-   id: decibels
    label: Decibels
    dtype: bool
    default: 'True'
    hide: part
-   id: shift
    label: Shift
    dtype: bool
    default: 'True'
    hide: part

value: ${ cuband.stage.spectrum(size, average, overlap, window=window, max_hold=max_hold, decibels=decibels, shift=shift) }

asserts:
- ${ 2 <= size <= 2**24 }
- ${ average >= 1 }
- ${ 0 <= overlap < size }
- ${ len(window) in (0, size) }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.spectrum(${size}, ${average}, ${overlap}, window=${window}, max_hold=${max_hold},
            decibels=${decibels}, shift=${shift})

documentation: |-
    Gives the power spectrum of every channel. List its ID in a GPU Chain block.

file_format: 1
