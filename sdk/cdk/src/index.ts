export * from "./migration";
export * from "./props";
