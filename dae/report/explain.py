"""What the compiler made of each loop, and why."""

from dae.schedule.pipeline import PipelineSchedule


def summary(schedule: PipelineSchedule) -> list[str]:
    return [repr(schedule)]


def explain(schedule: PipelineSchedule) -> str:
    return repr(schedule)
