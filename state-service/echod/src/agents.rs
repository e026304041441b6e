//! Sub-agents, skills and the owner's library, as tools.

use std::sync::Arc;

use echo_agents::{
    Agency, AgentSessions, ConsultCouncil, ConsultSupervisedWorkers, DelegateToAgent,
    library::{Library, SearchLibrary},
    skills::{DeleteUserSkill, ForgeSkill, ReadSkill, SearchSkill},
};
use echo_cortex::tool::Toolbox;

pub fn add_tools(toolbox: Toolbox, agency: &Arc<Agency>, library: &Library) -> Toolbox {
    toolbox
        .with(DelegateToAgent(agency.clone()))
        .with(AgentSessions(agency.clone()))
        .with(ConsultCouncil(agency.clone()))
        .with(ConsultSupervisedWorkers(agency.clone()))
        .with(SearchSkill(agency.clone()))
        .with(ReadSkill(agency.clone()))
        .with(ForgeSkill)
        .with(DeleteUserSkill)
        .with(SearchLibrary(library.clone()))
}
