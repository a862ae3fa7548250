version = 'MMult7_2000';
MY_MMult = [
2000 4.807235e+01 5.684342e-14
];
