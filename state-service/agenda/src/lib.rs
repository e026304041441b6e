//! Plans, the calendar and schedules.
