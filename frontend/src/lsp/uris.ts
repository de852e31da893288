// The URIs by which the language server and Monaco know the project's files.
export const ROOT = "file:///project";

export const documentUri = (path: string): string => `${ROOT}/${path.split("/").map(encodeURIComponent).join("/")}`;

export const pathOfUri = (uri: string): string => decodeURIComponent(uri.slice(`${ROOT}/`.length));
