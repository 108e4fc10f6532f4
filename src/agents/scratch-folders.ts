// The folders of RALPH_ARTIFACTS and RALPH_SCENARIOS. They lie in a call's scratch folder, where every CLI may write.

export const artifactsIn = (scratchDir: string): string => `${scratchDir}/artifacts`;
export const scenariosIn = (scratchDir: string): string => `${scratchDir}/scenarios`;
