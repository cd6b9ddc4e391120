add_python_test(command)
add_python_test(verdicts CASES Predicted LABELS slow)
add_python_test(verdicts VARIANT gpu CASES OnGpu LABELS gpu)
