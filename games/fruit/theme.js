// A kind is an outline in a 16x16 box, details painted inside it, and the colour of its sparks.
const LIGHT = "#ffffff70";
const SHADE = "#00000030";

export const THEME = {
  title: "Orchard Basket",
  pieces: "fruits",
  praise: "A fine harvest.",
  shell: { face: "#1C3D28", edge: "#11291A" },
  kinds: [
    { token: "apple", color: "#f5483f", spark: "#FFB5AD",
      outline: "M7 4V0h4L9 4c8-3 8.5 8 3 12l-4-.7-4 .7C-1.5 12-1 1 7 4z",
      details: [["M6 0h6v3H6z", "#7bd45a"], ["M3.1 7.5a1.4 1.4 0 1 0 2.8 0a1.4 1.4 0 1 0-2.8 0z", LIGHT]] },
    { token: "orange", color: "#ff9a26", spark: "#FFD199",
      outline: "M0.8 8.5a7.2 7.2 0 1 0 14.4 0a7.2 7.2 0 1 0-14.4 0z",
      details: [["M3.4 6a1.6 1.6 0 1 0 3.2 0a1.6 1.6 0 1 0-3.2 0z", LIGHT], ["M0 10q10 5 15-6l1 12H0z", SHADE], ["M7 0h4v3.5H7z", "#7bd45a"]] },
    { token: "lemon", color: "#ffe74a", spark: "#FFF4A8",
      outline: "M1 15l.3-3.5C-.5 4 4-.5 11.5 1.3L15 1l-.3 3.5C16.5 12 12 16.5 4.5 14.7z",
      details: [["M3 8q0-5 5-5v1.5Q4.5 4.5 4.5 8z", LIGHT], ["M0 10q10 5 15-6l1 12H0z", SHADE]] },
    { token: "pear", color: "#8fdc4a", spark: "#CCF5A3",
      outline: "M8 0c4 0 3 4.5 5 7 3.5 4.5 1 9-5 9s-8.5-4.5-5-9c2-2.5 1-7 5-7z",
      details: [["M4 10a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0z", LIGHT], ["M7 0h2v2.5H7z", "#c08a4a"]] },
    { token: "grapes", color: "#bd74f7", spark: "#E1BDFF",
      outline: "M0.1 4a3.1 3.1 0 1 0 6.2 0a3.1 3.1 0 1 0-6.2 0zM4.9 3.5a3.1 3.1 0 1 0 6.2 0a3.1 3.1 0 1 0-6.2 0zM9.7 4a3.1 3.1 0 1 0 6.2 0a3.1 3.1 0 1 0-6.2 0zM2.1 8.5a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0zM7.5 8.5a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0zM4.9 12.8a3.1 3.1 0 1 0 6.2 0a3.1 3.1 0 1 0-6.2 0zM5 7a3 3 0 1 0 6 0a3 3 0 1 0-6 0z",
      details: [["M1.4 3.2a1.1 1.1 0 1 0 2.2 0a1.1 1.1 0 1 0-2.2 0zM6.2 2.7a1.1 1.1 0 1 0 2.2 0a1.1 1.1 0 1 0-2.2 0zM10.9 3.2a1.1 1.1 0 1 0 2.2 0a1.1 1.1 0 1 0-2.2 0zM3.5 7.8a1.1 1.1 0 1 0 2.2 0a1.1 1.1 0 1 0-2.2 0zM8.9 7.8a1.1 1.1 0 1 0 2.2 0a1.1 1.1 0 1 0-2.2 0zM6.2 12a1.1 1.1 0 1 0 2.2 0a1.1 1.1 0 1 0-2.2 0z", LIGHT]] },
    { token: "blueberry", color: "#5aa2ff", spark: "#B5D6FF",
      outline: "M4.5 1L8 2.5 11.5 1l-.3 2.5C18 7 16 15.5 8 15.5S-2 7 4.8 3.5z",
      details: [["M0 0h16v3.5H0z", LIGHT], ["M0 10q10 5 15-6l1 12H0z", SHADE]] },
  ],
};
