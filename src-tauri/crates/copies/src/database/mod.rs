//! PostgreSQL, MySQL and MariaDB.

mod address;
mod locate;
mod rows;
mod server;

pub use self::{
    address::{Address, Family, Login},
    locate::{Located, locate, project_databases},
    rows::Tables,
    server::{Look, Server},
};
