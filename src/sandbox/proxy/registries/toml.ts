// A module of its own, so that the bundle loads the library only when a settings file needs it.
export { parse, stringify } from "smol-toml";
