from argparse import Namespace
from contextlib import ExitStack

from phe_carbon.analysis.calibration import calibration_table, measured_power_scopes
from phe_carbon.commands.bench import report
from phe_carbon.commands.meter_options import join_log_in_place, open_meters
from phe_carbon.measuring import benchmark
from phe_carbon.studies.variability import calibration_cases
from phe_carbon.views.tables import to_text


def run(options: Namespace) -> int:
    if options.power_log:
        rows = join_log_in_place(options)
    else:
        window = options.window or (5 if options.logging else 1)
        with ExitStack() as stack:
            meters = open_meters(options, stack)
            if not (options.logging or any(meter.gives_joules for meter in meters)):
                raise ValueError("calibration needs RAPL, --tc66, or a logger and --logging")
            cases = list(calibration_cases(options.implementation, window))
            rows = benchmark(
                cases,
                options.out,
                profile="full",
                meters=meters,
                repetitions=options.repetitions,
                window_seconds=window,
            )
        if not rows["status"].eq("ok").all():
            return report(rows, options) or 1
        if options.logging:
            print(
                "Stop the logger, then run: "
                f"phe-carbon calibrate --out {options.out} --power-log LOG.csv --timezone ZONE"
            )
            return 0
    print("Measured power; each margin is half of a 95% interval.\n")
    print(to_text(calibration_table(rows)))
    scopes = ", ".join(measured_power_scopes(rows))
    print(f"\nIn a notebook, pass -p calibration {options.out} and -p power with one of: {scopes}")
    return 0
