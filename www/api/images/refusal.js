/** A known cause for not reading a file. Whatever else a decoder throws means that the file is damaged. */
export class Refusal extends Error {}
