import { SIX_RULES } from "./racers.js";
export const SURFACE_LESSONS = [{id:"valley",title:"Valley",question:"Which?",try:"Press Play.",notice:"x",controls:["shape"],config:{seed:1,problem:{kind:"surface"},optimizers:SIX_RULES}}];
