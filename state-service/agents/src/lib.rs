//! Sub-agents, the council and skills.
