"""Long work, in low-priority processes of its own so that it never shares an interpreter with live rounds.

`queue` asks for jobs and starts them, `runner` is the process, and `files.forget_files` erases their outputs.
"""
